freshet_library(http
  USES freshet_model freshet_catalog
  PRIVATE freshet_platform Boost::headers PkgConfig::prometheus Threads::Threads)

file(READ openapi.json openapi)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS openapi.json)
file(CONFIGURE OUTPUT openapi.inc CONTENT "R\"json(@openapi@)json\"\n" @ONLY)
target_include_directories(freshet_http PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
