find_path(BATCHOL_DOCTEST_DIR doctest/doctest.h REQUIRED)
find_package(Threads REQUIRED)

set(scalar_names f32 f64 c32 c64)
# The cases that run both on the GPU and on the SIMT runner.
file(GLOB potrf_cases CONFIGURE_DEPENDS potrf/*.cu views/*.cu device/*.cu)
file(GLOB contract_cases CONFIGURE_DEPENDS contract/*.cu)
file(GLOB use_cases CONFIGURE_DEPENDS solve/*.cu inverse/*.cu reduce/*.cu factor_use/*.cu)

# Most of the time that compiling a file of cases takes goes into what all of them share. So many are
# compiled as one source file, `result`, and not optimised.
function(batchol_join_cases result name)
  list(TRANSFORM ARGN REPLACE "(.+)" "#include \"\\1\"\n" OUTPUT_VARIABLE lines)
  list(JOIN lines "" text)
  set(${result} ${CMAKE_CURRENT_BINARY_DIR}/${name}.cu PARENT_SCOPE)
  file(CONFIGURE OUTPUT ${name}.cu CONTENT "${text}")
endfunction()

add_library(batchol_test_support STATIC support/main.cpp support/matrices.cpp support/dense.cpp)
target_include_directories(batchol_test_support PUBLIC .)
target_include_directories(batchol_test_support SYSTEM PUBLIC ${BATCHOL_DOCTEST_DIR})
target_link_libraries(batchol_test_support PUBLIC batchol_tool_headers Threads::Threads)
target_compile_options(batchol_test_support PRIVATE -O2 -fcx-limited-range)

# A job for the cases of each scalar, and one for those that have none.
function(batchol_add_scalar_tests prefix target)
  foreach(scalar IN LISTS scalar_names)
    batchol_add_test(${prefix}.${scalar} ${target} ${ARGN} "--test-case=*<${scalar}>")
  endforeach()
  batchol_add_test(${prefix}.other ${target} ${ARGN} "--test-case-exclude=*>,huge:*")
endfunction()

add_subdirectory(simt)
add_subdirectory(gpu)
add_subdirectory(guest)
add_subdirectory(mpi)
add_subdirectory(python)

set(programs ${CMAKE_CURRENT_SOURCE_DIR}/programs)
batchol_add_test(programs.compile_errors ${programs}/compile_errors.sh ${CMAKE_CUDA_COMPILER})
batchol_add_test(programs.real_matrices ${programs}/real_matrices.sh $<TARGET_FILE:batchol-quickstart>)
batchol_add_test(programs.command_lines ${programs}/command_lines.sh $<TARGET_FILE:batchol-quickstart>
                 $<TARGET_FILE:batchol-tune> $<TARGET_FILE:batchol-bench> $<TARGET_FILE:batchol-compare>)
batchol_add_test(programs.doc_code ${programs}/doc_code.sh ${CMAKE_CUDA_COMPILER})
batchol_add_test(programs.layers ${programs}/layers.sh)
batchol_add_test(programs.public_names ${programs}/public_names.sh)
foreach(route find_package FetchContent add_subdirectory nvcc)
  batchol_add_test(consumer.${route} ${programs}/consumer.sh ${CMAKE_COMMAND} ${CMAKE_CUDA_COMPILER} ${route})
endforeach()
