# Not a freshet_library: the SDK must not see src/.
add_library(freshet_sdk STATIC connection.cc url.cc)
target_include_directories(freshet_sdk PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(freshet_sdk PRIVATE Boost::headers Threads::Threads)
freshet_tests(sdk freshet_sdk)
