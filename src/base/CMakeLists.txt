freshet_library(base USES fmt::fmt Boost::headers PRIVATE PkgConfig::isal simdjson::simdjson)
