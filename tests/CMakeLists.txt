find_path(BATCHOL_DOCTEST_DIR doctest/doctest.h REQUIRED)
find_package(Threads REQUIRED)

set(scalar_names f32 f64 c32 c64)
set(potrf_suites accuracy status storage determinism misuse selection own_choice)
list(TRANSFORM potrf_suites REPLACE "(.+)" "${CMAKE_CURRENT_SOURCE_DIR}/potrf/\\1.cu" OUTPUT_VARIABLE potrf_sources)

add_library(batchol_test_support STATIC support/main.cpp support/matrices.cpp)
target_include_directories(batchol_test_support PUBLIC .)
target_include_directories(batchol_test_support SYSTEM PUBLIC ${BATCHOL_DOCTEST_DIR})
target_link_libraries(batchol_test_support PUBLIC batchol_tool_headers Threads::Threads)
target_compile_options(batchol_test_support PRIVATE -fcx-limited-range)

# A job that exits with 77 is reported as skipped.
function(batchol_add_test name)
  add_test(NAME ${name} COMMAND ${ARGN})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 TIMEOUT 900)
endfunction()

# A job for the cases of each scalar, and one for those that have none.
function(batchol_add_scalar_tests prefix target)
  foreach(scalar IN LISTS scalar_names)
    batchol_add_test(${prefix}.${scalar} ${target} ${ARGN} "--test-case=*<${scalar}>")
  endforeach()
  batchol_add_test(${prefix}.other ${target} ${ARGN} "--test-case-exclude=*>")
endfunction()

add_subdirectory(simt)
add_subdirectory(gpu)

set(programs ${CMAKE_CURRENT_SOURCE_DIR}/programs)
batchol_add_test(programs.compile_errors ${programs}/compile_errors.sh ${CMAKE_CUDA_COMPILER})
batchol_add_test(programs.real_matrices ${programs}/real_matrices.sh $<TARGET_FILE:batchol-quickstart>)
batchol_add_test(programs.command_lines ${programs}/command_lines.sh $<TARGET_FILE:batchol-quickstart>
                 $<TARGET_FILE:batchol-tune> $<TARGET_FILE:batchol-bench>)
