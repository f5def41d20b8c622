add_executable(batchol-bench main.cu)
target_link_libraries(batchol-bench PRIVATE batchol_kernels CUDA::cublas)
