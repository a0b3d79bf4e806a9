cmake_minimum_required(VERSION 3.22)
project(tolk VERSION 0.1.0 LANGUAGES C CXX)

option(TOLK_TESTS "Build the tests" OFF)
option(TOLK_BENCHMARKS "Build the kernel benchmarks" OFF)
option(TOLK_WERROR "Treat warnings as errors" OFF)
option(TOLK_SANITIZE "Build with AddressSanitizer and UBSan" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Wno-sign-compare -fno-math-errno
                    $<$<BOOL:${TOLK_WERROR}>:-Werror>)
if(TOLK_SANITIZE)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1")
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()

include(cmake/dependencies.cmake)

# One library for each rung of the ladder: tolk_rung(FOLDER [LIBRARY...]).
function(tolk_rung folder)
  file(GLOB sources CONFIGURE_DEPENDS src/${folder}/*.cpp)
  add_library(tolk_${folder} STATIC ${sources})
  target_include_directories(tolk_${folder} PUBLIC src)
  target_link_libraries(tolk_${folder} PUBLIC ${ARGN})
endfunction()

tolk_rung(base fmt::fmt yaml-cpp OpenMP::OpenMP_CXX OpenSSL::Crypto CURL::libcurl Boost::iostreams PkgConfig::ZSTD)
tolk_rung(tensor tolk_base)
tolk_rung(kernels tolk_tensor ${DNNL_LIBRARY} PkgConfig::HWY)
# SSSE3 adds little to SSE4, and tiles of registers need vectors whose size is known, which rules out SVE.
target_compile_definitions(tolk_kernels PRIVATE
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
set_target_properties(tolk_kernels PROPERTIES UNITY_BUILD OFF)
tolk_rung(ops tolk_kernels)
tolk_rung(nn tolk_ops)
tolk_rung(text tolk_base ICU::uc ICU::i18n PkgConfig::SENTENCEPIECE)
tolk_rung(formats tolk_text nlohmann_json::nlohmann_json)
tolk_rung(data tolk_formats tolk_tensor)
tolk_rung(store tolk_nn tolk_text nlohmann_json::nlohmann_json)
tolk_rung(exchange tolk_store tolk_formats PkgConfig::ZIP)
tolk_rung(metrics tolk_text)
tolk_rung(search tolk_nn)
tolk_rung(translate tolk_search tolk_store tolk_data)
tolk_rung(understand tolk_store tolk_data)
tolk_rung(recipe tolk_translate tolk_metrics)
tolk_rung(train tolk_recipe tolk_understand)
tolk_rung(report tolk_train)

file(GLOB_RECURSE model_sources CONFIGURE_DEPENDS models/*.cpp)
add_library(tolk_models STATIC ${model_sources})
target_include_directories(tolk_models PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(tolk_models PUBLIC tolk_nn)

file(GLOB program_sources CONFIGURE_DEPENDS tools/tolk/*.cpp)
add_executable(tolk ${program_sources})
target_compile_definitions(tolk PRIVATE TOLK_VERSION="${PROJECT_VERSION}")
target_link_libraries(tolk PRIVATE tolk_report tolk_exchange tolk_models Boost::program_options)

# These spend their time in the rungs above them, and are slow to optimise.
foreach(target tolk_exchange tolk_recipe tolk_report tolk)
  target_compile_options(${target} PRIVATE -Og)
endforeach()

if(TOLK_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(TOLK_BENCHMARKS)
  add_subdirectory(tools/bench)
endif()
