freshet_library(platform USES freshet_base Threads::Threads PRIVATE spdlog::spdlog
  TEST_USES freshet_stream_backplane)
