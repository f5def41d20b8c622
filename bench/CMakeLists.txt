add_compile_options(${batchol_optimise})

add_executable(batchol-bench main.cu)
target_link_libraries(batchol-bench PRIVATE batchol_kernels)

add_executable(batchol-compare compare.cu)
target_link_libraries(batchol-compare PRIVATE batchol_kernels)
