freshet_library(agent USES freshet_model)
