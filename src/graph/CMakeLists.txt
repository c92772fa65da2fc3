freshet_library(graph USES freshet_model)
