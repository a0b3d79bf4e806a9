find_package(benchmark REQUIRED)

add_executable(bench_layers products.cpp recurrent.cpp)
target_link_libraries(bench_layers PRIVATE tolk_models benchmark::benchmark)
