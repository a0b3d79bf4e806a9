cmake_minimum_required(VERSION 3.22)
project(tolk VERSION 0.1.0 LANGUAGES C CXX
        DESCRIPTION "Trains, runs and compares translation models on ordinary CPUs")

option(TOLK_MPI "Train on several machines, if MPI is found" ON)
option(TOLK_TESTS "Build the tests" OFF)
option(TOLK_BENCHMARKS "Build the kernel benchmarks" OFF)
option(TOLK_WERROR "Treat warnings as errors" OFF)
option(TOLK_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(TOLK_FUZZ "Build the fuzzers, with the same sanitizers. Needs Clang" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
elseif(NOT CMAKE_BUILD_TYPE)
  # The type is the outer project's to choose, but without optimisation tolk is of no use.
  add_compile_options(-O2)
  add_compile_definitions(NDEBUG)
endif()
# A unity build parses the libraries' large headers once for several files.
if(NOT DEFINED CMAKE_UNITY_BUILD)
  set(CMAKE_UNITY_BUILD ON)
endif()
if(NOT DEFINED CMAKE_UNITY_BUILD_BATCH_SIZE)
  set(CMAKE_UNITY_BUILD_BATCH_SIZE 16)
endif()
find_program(CCACHE ccache)
if(CCACHE AND PROJECT_IS_TOP_LEVEL AND NOT DEFINED CMAKE_CXX_COMPILER_LAUNCHER)
  # Without these settings ccache passes over every file that uses a precompiled header.
  set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_SLOPPINESS=pch_defines,time_macros CCACHE_DEPEND=1 ${CCACHE})
endif()
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -Wno-sign-compare -fno-math-errno
                    -fno-semantic-interposition $<$<BOOL:${TOLK_WERROR}>:-Werror>)
if(TOLK_SANITIZE OR TOLK_FUZZ)
  set(CMAKE_CXX_FLAGS_RELEASE "-O1 -g1")
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined)
endif()
if(TOLK_FUZZ)
  add_compile_options(-fsanitize=fuzzer-no-link)
endif()

include(cmake/dependencies.cmake)

# Nearly every file needs these, so they are precompiled once for the library and once for the tests.
set(common_headers <algorithm> <array> <cmath> <filesystem> <functional> <map> <memory> <numeric> <optional> <set>
                   <span> <string> <unordered_map> <vector> <fmt/format.h> <nlohmann/json.hpp>)

# One library for each rung of the ladder: tolk_rung(FOLDER [LIBRARY...]).
function(tolk_rung folder)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/${folder}/*.cpp)
  add_library(tolk_${folder} STATIC ${sources})
  target_include_directories(tolk_${folder} PUBLIC include src)
  target_link_libraries(tolk_${folder} PUBLIC ${ARGN})
  if(folder STREQUAL base)
    target_precompile_headers(tolk_base PRIVATE ${common_headers})
  elseif(NOT folder STREQUAL kernels)
    target_precompile_headers(tolk_${folder} REUSE_FROM tolk_base)
  endif()
endfunction()

tolk_rung(base fmt::fmt yaml-cpp OpenMP::OpenMP_CXX OpenSSL::Crypto CURL::libcurl ICU::uc nlohmann_json::nlohmann_json)
set_source_files_properties(src/base/version.cpp PROPERTIES COMPILE_DEFINITIONS TOLK_VERSION="${PROJECT_VERSION}")
tolk_rung(tensor tolk_base)
tolk_rung(kernels tolk_tensor tolk_onednn PkgConfig::HWY)
# SSSE3 adds little to SSE4, and tiles of registers need vectors whose size is known, which rules out SVE.
# The bits below HWY_AVX3 are later kinds of AVX-512, which would be copies: no kernel uses what they add.
set(instruction_sets "HWY_DISABLED_TARGETS=((HWY_AVX3-1)|HWY_SSSE3|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
target_compile_definitions(tolk_kernels PRIVATE ${instruction_sets})
set_target_properties(tolk_kernels PROPERTIES UNITY_BUILD OFF)
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  # Highway marks its NEON code so, and GCC inlines that into std::array only if the whole file agrees.
  target_compile_options(tolk_kernels PRIVATE -march=armv8-a+crypto)
endif()
tolk_rung(ops tolk_kernels)
tolk_rung(nn tolk_ops)
tolk_rung(text tolk_base ICU::uc ICU::i18n PkgConfig::SENTENCEPIECE PkgConfig::GUMBO)
tolk_rung(formats tolk_text Boost::iostreams PkgConfig::ZSTD EXPAT::EXPAT PkgConfig::MD4C ${GETTEXTPO_LIBRARY})
tolk_rung(data tolk_formats tolk_tensor)
tolk_rung(store tolk_nn tolk_text PkgConfig::XXHASH)
tolk_rung(convert tolk_store tolk_formats PkgConfig::ZIP)
tolk_rung(metrics tolk_text)
tolk_rung(search tolk_nn)
tolk_rung(translate tolk_search tolk_metrics tolk_store tolk_data)
tolk_rung(encode tolk_store tolk_data)
tolk_rung(recipe tolk_translate)
tolk_rung(train tolk_recipe tolk_encode)
tolk_rung(render tolk_text)
include(cmake/assets.cmake)
tolk_embed_assets(tolk_render src/render/assets)
tolk_rung(inspect tolk_render tolk_translate tolk_encode)
tolk_rung(compare tolk_render tolk_train)
tolk_rung(serve tolk_render tolk_translate)
# Beast and Asio are slow to compile, and only this file needs them.
set_source_files_properties(src/serve/http/listener.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

file(GLOB_RECURSE model_sources CONFIGURE_DEPENDS models/*.cpp)
add_library(tolk_models STATIC ${model_sources})
target_include_directories(tolk_models PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(tolk_models PUBLIC tolk_nn)

file(GLOB_RECURSE program_sources CONFIGURE_DEPENDS tools/tolk/*.cpp)
add_executable(tolk ${program_sources})
target_include_directories(tolk PRIVATE tools/tolk)
target_link_libraries(tolk PRIVATE tolk_compare tolk_inspect tolk_serve tolk_convert tolk_models Boost::program_options)
if(TOLK_MPI AND MPI_C_FOUND)
  target_compile_definitions(tolk PRIVATE TOLK_MPI OMPI_SKIP_MPICXX)
  target_link_libraries(tolk PRIVATE MPI::MPI_C)
endif()

# The installed interface, for libtolk and for Python.
file(GLOB api_sources CONFIGURE_DEPENDS api/*.cpp)
add_library(tolk_api OBJECT ${api_sources})
target_link_libraries(tolk_api PUBLIC tolk_train tolk_convert tolk_models)
target_precompile_headers(tolk_api REUSE_FROM tolk_base)

# libtolk is shared, so that those who link it need none of its libraries' development files.
add_library(tolk_library SHARED)
add_library(tolk::tolk ALIAS tolk_library)
set_target_properties(tolk_library PROPERTIES OUTPUT_NAME tolk EXPORT_NAME tolk VERSION ${PROJECT_VERSION}
                                              SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_compile_features(tolk_library PUBLIC cxx_std_20)
target_include_directories(tolk_library INTERFACE $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
# An architecture may use operators that none of ours does.
target_link_libraries(tolk_library PRIVATE -Wl,--whole-archive tolk_ops -Wl,--no-whole-archive tolk_api)
# It exports only what the installed headers declare.
target_link_options(tolk_library PRIVATE LINKER:--version-script=${PROJECT_SOURCE_DIR}/cmake/exports.map)
set_property(TARGET tolk_library APPEND PROPERTY LINK_DEPENDS ${PROJECT_SOURCE_DIR}/cmake/exports.map)

if(PROJECT_IS_TOP_LEVEL)
  include(cmake/install.cmake)
else()
  set_target_properties(tolk tolk_compare tolk_inspect tolk_render tolk_serve PROPERTIES EXCLUDE_FROM_ALL ON)
endif()
if(TOLK_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
if(TOLK_FUZZ)
  # They parse nothing, and would take most of the time to build.
  foreach(target tolk_kernels tolk_ops)
    target_compile_options(${target} PRIVATE -fno-sanitize=all)
    set_target_properties(${target} PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
  endforeach()
  add_subdirectory(tests/fuzz)
endif()
if(TOLK_BENCHMARKS)
  add_subdirectory(tools/bench)
endif()
