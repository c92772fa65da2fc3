add_executable(tree_bench tree_bench.cc)
target_link_libraries(tree_bench PRIVATE freshet_graph)
