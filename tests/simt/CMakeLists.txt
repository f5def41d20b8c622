# The host compiler builds the real kernels for the SIMT runner. The stand-ins in include/ hide the headers they replace.

set(kernels ${PROJECT_SOURCE_DIR}/tools/common/kernels.cu)
file(GLOB other_cases CONFIGURE_DEPENDS made_up_gpus.cu runner_checks.cu)
list(APPEND other_cases ${potrf_cases} ${use_cases})
# These have kernels that are not among the library's candidates.
set(own_kernels "/((device|reduce)/[^/]*|own_choice.cu|outer_sum.cu|update.cu|runner_checks.cu)$")
set(kernel_cases ${other_cases})
list(FILTER kernel_cases INCLUDE REGEX ${own_kernels})
list(FILTER other_cases EXCLUDE REGEX ${own_kernels})
batchol_join_cases(first kernel_cases ${kernel_cases})
batchol_join_cases(second contract_cases ${contract_cases})
batchol_join_cases(third other_cases ${other_cases})
set(cases ${first} ${second} ${third})
set_source_files_properties(${kernels} ${cases} first_call.cu PROPERTIES LANGUAGE CXX)

# The sanitizers of GCC 12 and 13 cannot start under the wider address randomization of newer kernels.
execute_process(COMMAND setarch -R true RESULT_VARIABLE setarch_status OUTPUT_QUIET ERROR_QUIET)
if(setarch_status EQUAL 0)
  set(launcher setarch -R)
endif()

add_library(batchol_simt INTERFACE)
target_include_directories(batchol_simt INTERFACE include .)
target_link_libraries(batchol_simt INTERFACE batchol_test_support)
target_compile_options(batchol_simt INTERFACE -Wno-unknown-pragmas -Wno-attributes -fno-strict-aliasing
                       "SHELL:-include ${CMAKE_CURRENT_SOURCE_DIR}/intrinsics.hpp")

add_library(batchol_sanitized INTERFACE)
target_compile_options(batchol_sanitized INTERFACE -g1 -fsanitize=address,undefined -fno-sanitize-recover=all)
target_link_options(batchol_sanitized INTERFACE -fsanitize=address,undefined
                    "$<$<CXX_COMPILER_ID:GNU>:-static-libasan;-static-libubsan>")

add_library(batchol_simt_runner OBJECT fiber.cpp runner.cpp mma.cpp cuda_runtime.cpp)
target_link_libraries(batchol_simt_runner PUBLIC batchol_simt)
target_compile_options(batchol_simt_runner PRIVATE -O2)

function(batchol_add_sanitized name)
  add_library(${name} OBJECT ${ARGN})
  target_link_libraries(${name} PUBLIC batchol_simt batchol_sanitized)
  target_compile_options(${name} PRIVATE -Og)
endfunction()

foreach(scalar IN LISTS scalar_names)
  batchol_add_sanitized(batchol_simt_${scalar} ${kernels})
  target_compile_definitions(batchol_simt_${scalar} PRIVATE BATCHOL_SCALAR=${batchol_type_${scalar}})
  # This check is a fifth of the compile time, and a variable's scope is the same for every scalar.
  if(NOT scalar STREQUAL f32)
    target_compile_options(batchol_simt_${scalar} PRIVATE -fno-sanitize-address-use-after-scope)
  endif()
endforeach()
batchol_add_sanitized(batchol_simt_cases ${cases})
# Checks through calls compile sooner than checks in line. In unoptimised cases that have no kernels of their own, most
# of the code would be tests of `this`.
set_source_files_properties(${second} ${third} PROPERTIES COMPILE_OPTIONS
                            -fno-sanitize=null,alignment,vptr,pointer-overflow)
target_compile_options(batchol_simt_cases PRIVATE -O0
                       $<$<CXX_COMPILER_ID:GNU>:--param=asan-instrumentation-with-call-threshold=0>)

add_executable(batchol-test-simt)
# The linker keeps the first copy of an inline function, so the unoptimised cases come last.
target_link_libraries(batchol-test-simt PRIVATE batchol_simt_f32 batchol_simt_f64 batchol_simt_c32 batchol_simt_c64
                      batchol_simt_runner batchol_simt_cases)
batchol_add_scalar_tests(simt ${launcher} $<TARGET_FILE:batchol-test-simt>)

file(GLOB host_cases CONFIGURE_DEPENDS ../host/*.cpp)
batchol_join_cases(joined host_cases ${host_cases})
set_source_files_properties(${joined} PROPERTIES LANGUAGE CXX)
add_executable(batchol-test-host ${joined} cuda_runtime.cpp ${PROJECT_SOURCE_DIR}/tools/quickstart/matrix_market.cpp)
target_include_directories(batchol-test-host PRIVATE include .)
target_compile_options(batchol-test-host PRIVATE -O0)
target_link_libraries(batchol-test-host PRIVATE batchol_test_support batchol_sanitized)
batchol_add_test(host ${launcher} $<TARGET_FILE:batchol-test-host>)

# Each case is about a first call, so each is a process of its own.
add_executable(batchol-test-first-call first_call.cu fiber.cpp runner.cpp mma.cpp cuda_runtime.cpp)
target_link_libraries(batchol-test-first-call PRIVATE batchol_simt)
target_compile_options(batchol-test-first-call PRIVATE -O0 -g1 -fsanitize=thread)
target_link_options(batchol-test-first-call PRIVATE -fsanitize=thread)
foreach(case threads quiet allocations folder)
  batchol_add_test(first_call.${case} ${launcher} $<TARGET_FILE:batchol-test-first-call> "--test-case=${case}:*")
endforeach()
