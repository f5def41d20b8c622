# These are built everywhere, and skipped where there is no GPU.

add_library(batchol_gpu_cases OBJECT ${potrf_sources} every_kernel.cu streams.cu workspace.cu large.cu)
target_link_libraries(batchol_gpu_cases PUBLIC batchol batchol_test_support)

add_executable(batchol-test-gpu)
target_link_libraries(batchol-test-gpu PRIVATE batchol_gpu_cases batchol_kernels)
batchol_add_scalar_tests(gpu batchol-test-gpu "--source-file-exclude=*streams.cu,*large.cu")
batchol_add_test(gpu.streams batchol-test-gpu "--source-file=*streams.cu")
batchol_add_test(gpu.large batchol-test-gpu "--source-file=*large.cu" "--test-case-exclude=huge:*")

# These need 18 GB of GPU memory, and one takes all that is free.
batchol_add_test(gpu.huge batchol-test-gpu "--test-case=huge:*")
set_tests_properties(gpu.huge PROPERTIES RUN_SERIAL ON)

# Under --use_fast_math subnormals count as zero, so the case about them is left out.
if(BATCHOL_TEST_FAST_MATH)
  batchol_add_kernels(batchol_fast_math_kernels --use_fast_math)
  add_executable(batchol-test-gpu-fast-math)
  target_link_libraries(batchol-test-gpu-fast-math PRIVATE batchol_gpu_cases batchol_fast_math_kernels)
  foreach(scalar IN LISTS scalar_names)
    batchol_add_test(gpu.fast_math.${scalar} batchol-test-gpu-fast-math "--source-file=*accuracy.cu,*status.cu"
                     "--test-case=*<${scalar}>" "--test-case-exclude=subnormal*")
  endforeach()
else()
  batchol_add_test(gpu.fast_math sh -c "echo 'skipped: BATCHOL_TEST_FAST_MATH is off' && exit 77")
endif()
