find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)

# Tests spend their time in the library, so they are compiled for a quick build.
add_compile_options(-O0)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.cpp)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_definitions(test_support PUBLIC TOLK_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC tolk_base GTest::gmock GTest::gtest_main rapidcheck)

# One test program for each folder: tolk_tests(FOLDER [LIBRARY...]).
function(tolk_tests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  add_executable(test_${folder} ${sources})
  target_link_libraries(test_${folder} PRIVATE test_support ${ARGN})
  add_test(NAME ${folder} COMMAND test_${folder})
  if(folder STREQUAL base)
    target_precompile_headers(test_base PRIVATE ${common_headers} <regex> <gmock/gmock.h>)
  else()
    target_precompile_headers(test_${folder} REUSE_FROM test_base)
  endif()
endfunction()

foreach(folder base tensor kernels text formats data metrics render)
  tolk_tests(${folder} tolk_${folder})
endforeach()
tolk_tests(ops tolk_nn)
foreach(folder store search translate recipe train inspect compare serve)
  tolk_tests(${folder} tolk_${folder} tolk_models)
endforeach()
tolk_tests(convert tolk_convert tolk_translate tolk_models OpenSSL::SSL)
tolk_tests(fuzz tolk_serve tolk_recipe tolk_convert tolk_models)
tolk_tests(models tolk_train tolk_models)
# These store thousands of tiny runs, and would spend most of their time waiting for a disk.
if(IS_DIRECTORY /dev/shm)
  set_tests_properties(models PROPERTIES ENVIRONMENT TMPDIR=/dev/shm)
endif()
tolk_tests(api tolk_api)
target_sources(test_api PRIVATE ../examples/embed/gated.cpp)
# So that the linters see it. The test below builds it as a user would.
add_executable(example_embed EXCLUDE_FROM_ALL ../examples/embed/main.cpp ../examples/embed/gated.cpp
                                              ../examples/embed/qrnn.cpp)
target_link_libraries(example_embed PRIVATE tolk::tolk)
if(NOT TOLK_SANITIZE)
  add_test(NAME install COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/install/run ${PROJECT_BINARY_DIR})
endif()
tolk_tests(cli tolk_store tolk_models)
add_library(failing_disk MODULE cli/failing_disk/failing_disk.cpp)
target_compile_options(failing_disk PRIVATE -fno-sanitize=all)
target_link_options(failing_disk PRIVATE -fno-sanitize=all)
target_compile_definitions(test_cli PRIVATE TOLK_PROGRAM="$<TARGET_FILE:tolk>" TOLK_SANITIZED=$<BOOL:${TOLK_SANITIZE}>
                                            TOLK_FAILING_DISK="$<TARGET_FILE:failing_disk>")
if(TOLK_MPI AND MPI_C_FOUND AND MPIEXEC_EXECUTABLE)
  target_compile_definitions(test_cli PRIVATE TOLK_MPIRUN="${MPIEXEC_EXECUTABLE}")
endif()
add_dependencies(test_cli tolk failing_disk)

# The tests hold Highway to each instruction set themselves. oneDNN can be held only once in a process.
# A set that the CPU lacks falls back to the best that it has.
foreach(set SSE41 AVX AVX2 AVX2_VNNI AVX512_CORE AVX512_CORE_VNNI AVX512_CORE_BF16)
  add_test(NAME kernels-onednn-${set} COMMAND test_kernels --gtest_filter=*Transposed*:*OneDnn*:*FloatForms*)
  set_tests_properties(kernels-onednn-${set} PROPERTIES ENVIRONMENT DNNL_MAX_CPU_ISA=${set})
endforeach()
# Whole models go once through each of the two, whichever this CPU would choose.
foreach(products onednn tolk)
  add_test(NAME models-${products} COMMAND test_models --gtest_filter=Contract.*:-*Beam*)
  set_tests_properties(models-${products} PROPERTIES ENVIRONMENT TOLK_PRODUCTS=${products})
endforeach()

# The longest test starts first, so that the others run beside it.
set_tests_properties(cli PROPERTIES COST 100)
