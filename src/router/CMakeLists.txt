freshet_library(router USES freshet_shard freshet_lua
  PRIVATE freshet_platform freshet_journal_stream Threads::Threads
  TEST_USES freshet_base_testing)
