add_compile_options(${batchol_optimise})
batchol_add_kernels(batchol_kernels)

add_executable(batchol-quickstart quickstart/main.cu quickstart/matrix_market.cpp)
target_link_libraries(batchol-quickstart PRIVATE batchol_kernels_f64 batchol_kernels_c64)

add_executable(batchol-tune tune/main.cpp tune/subjects.cu)
target_link_libraries(batchol-tune PRIVATE batchol_kernels)
file(GLOB tuned CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/include/batchol/tuned/*.hpp)
foreach(header IN LISTS tuned)
  cmake_path(GET header STEM operation)
  batchol_hash_kernel_sources(${operation} hash)
  list(APPEND hashes ${operation}=${hash})
endforeach()
# nvcc splits its arguments at commas.
list(JOIN hashes " " hashes)
set_source_files_properties(tune/subjects.cu PROPERTIES COMPILE_DEFINITIONS BATCHOL_KERNEL_SOURCES="${hashes}")
