freshet_library(journal_stream
  USES freshet_journal
  PRIVATE freshet_stream_log Threads::Threads
  TEST_USES freshet_journal_testing freshet_base_testing freshet_platform_testing)
