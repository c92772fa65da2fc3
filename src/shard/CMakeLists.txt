freshet_library(shard USES freshet_scheduler freshet_catalog PRIVATE PkgConfig::xxhash)
