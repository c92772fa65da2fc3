freshet_library(kafka USES freshet_stream_host PRIVATE freshet_platform Threads::Threads)
# The files are small, and most of the work is in the headers that they share.
set_target_properties(freshet_kafka PROPERTIES UNITY_BUILD ON)
