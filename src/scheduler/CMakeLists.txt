freshet_library(scheduler USES freshet_graph)
