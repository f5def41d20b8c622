add_compile_options(${batchol_optimise})
if(NOT BATCHOL_RUN_KERNELS)
  add_compile_definitions(BATCHOL_TIME_ONLY_DOUBLE)
endif()

add_executable(batchol-bench main.cu)
target_link_libraries(batchol-bench PRIVATE batchol_kernels)

add_executable(batchol-compare compare.cu)
target_link_libraries(batchol-compare PRIVATE batchol_kernels)
