find_package(benchmark REQUIRED)

add_executable(bench_layers layers.cpp products.cpp recurrent.cpp)
target_link_libraries(bench_layers PRIVATE tolk_models benchmark::benchmark)

add_executable(bench_limits limits.cpp)
target_compile_definitions(bench_limits PRIVATE ${instruction_sets})
target_link_libraries(bench_limits PRIVATE tolk_models)
set_target_properties(bench_limits PROPERTIES UNITY_BUILD OFF)

add_custom_target(benchmarks DEPENDS tolk bench_layers bench_limits)
