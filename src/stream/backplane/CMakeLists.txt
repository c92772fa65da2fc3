freshet_library(stream_backplane USES freshet_base PRIVATE OpenSSL::Crypto)
