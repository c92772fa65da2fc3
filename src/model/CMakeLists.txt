freshet_library(model USES freshet_base PRIVATE Boost::headers ICU::uc tomlplusplus::tomlplusplus)
