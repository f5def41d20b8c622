# These are compiled everywhere, and skipped where there is no GPU.

file(GLOB own_cases CONFIGURE_DEPENDS *.cu)
file(GLOB gpu_contract_cases CONFIGURE_DEPENDS ../contract/gpu/*.cu)
batchol_join_cases(first contract_cases ${contract_cases} ${gpu_contract_cases})
batchol_join_cases(second other_cases ${potrf_cases} ${use_cases} ${own_cases})
add_library(batchol_gpu_cases OBJECT ${first} ${second} ${PROJECT_SOURCE_DIR}/tools/quickstart/matrix_market.cpp)
target_link_libraries(batchol_gpu_cases PUBLIC batchol::batchol batchol_test_support)
target_compile_options(batchol_gpu_cases PRIVATE ${batchol_optimise})
if(NOT BATCHOL_RUN_KERNELS)
  # Where they will not run, one scalar shows that the cases compile.
  target_compile_definitions(batchol_gpu_cases PRIVATE ALL_SCALARS=batchol::tools::Complex32)
endif()

batchol_add_gpu_program(batchol-test-gpu batchol_gpu_cases batchol_kernels)
batchol_add_scalar_tests(gpu batchol-test-gpu "--source-file-exclude=*streams.cu,*large.cu,*real_matrices.cu")
batchol_add_test(gpu.streams batchol-test-gpu "--source-file=*streams.cu")
batchol_add_test(gpu.large batchol-test-gpu "--source-file=*large.cu" "--test-case-exclude=huge:*")

foreach(scalar IN LISTS scalar_names)
  batchol_add_test(gpu.real.${scalar} sh -c "[ -n \"$BATCHOL_MATRICES\" ] || exit 77 && exec \"$0\" \"$1\""
                   $<TARGET_FILE:batchol-test-gpu> "--test-case=real:*<${scalar}>")
endforeach()

# These need 18 GB of GPU memory, and one takes all that is free.
batchol_add_test(gpu.huge batchol-test-gpu "--test-case=huge:*")
set_tests_properties(gpu.huge PROPERTIES RUN_SERIAL ON)

# Under --use_fast_math subnormals count as zero, so the case about them is left out.
if(BATCHOL_TEST_FAST_MATH)
  batchol_add_kernels(batchol_fast_math_kernels --use_fast_math)
  batchol_add_gpu_program(batchol-test-gpu-fast-math batchol_gpu_cases batchol_fast_math_kernels)
  foreach(scalar IN LISTS scalar_names)
    batchol_add_test(gpu.fast_math.${scalar} batchol-test-gpu-fast-math "--source-file=*precision.cu,*accuracy.cu,*status.cu,*potrs.cu,*posv.cu,*trsm.cu,*inverses.cu"
                     "--test-case=*<${scalar}>" "--test-case-exclude=subnormal*")
  endforeach()
else()
  batchol_add_test(gpu.fast_math sh -c "echo 'skipped: BATCHOL_TEST_FAST_MATH is off' && exit 77")
endif()
