freshet_library(model USES freshet_base PRIVATE tomlplusplus::tomlplusplus)
