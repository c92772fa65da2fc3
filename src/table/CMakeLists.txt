freshet_library(table USES freshet_model PRIVATE ${CSV_LIBRARY})
