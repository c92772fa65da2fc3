add_executable(tree_bench tree_bench.cc)
target_link_libraries(tree_bench PRIVATE freshet_graph)

add_executable(scheduler_bench scheduler/scheduler_bench.cc scheduler/load.cc)
target_link_libraries(scheduler_bench PRIVATE freshet_router)
