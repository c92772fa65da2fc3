freshet_library(lua USES freshet_agent PRIVATE freshet_platform PkgConfig::lua
  TEST_USES PkgConfig::lua)
if(TARGET lua_test)
  # The example in the manual is run as a test.
  target_compile_definitions(lua_test PRIVATE FRESHET_DOCS="${PROJECT_SOURCE_DIR}/docs")
endif()
