freshet_library(platform USES freshet_base Threads::Threads PRIVATE spdlog::spdlog)
