cmake_minimum_required(VERSION 3.25)
project(freshet VERSION 0.1.0 LANGUAGES CXX)

include(CTest)
include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)
include(cmake/library.cmake)

# In dependency order: a folder may use only those before it.
foreach(folder IN ITEMS
    src/base src/stream/log src/model src/table src/graph src/scheduler src/platform
    src/journal src/journal/stream src/catalog src/shard src/router src/gateway/http
    sdk/cpp src/cli tests/sim bench)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()
