freshet_library(router USES freshet_shard
  PRIVATE freshet_platform freshet_journal_stream PkgConfig::xxhash Threads::Threads)
