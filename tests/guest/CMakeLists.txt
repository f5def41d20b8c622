# The library as a guest in other programs: beside copies of itself, in globals, and in code compiled at run time.

# Each shared library has a static CUDA runtime of its own. None is optimised, so that no inline function vanishes.
function(batchol_add_guest name)
  add_library(batchol-guest-${name} SHARED library.cu)
  target_compile_definitions(batchol-guest-${name} PRIVATE NAME=${name} ${ARGN})
  target_link_libraries(batchol-guest-${name} PRIVATE batchol_tool_headers ${CMAKE_DL_LIBS})
endfunction()
batchol_add_guest(first POLICY=Cta)
batchol_add_guest(second POLICY=Lpanel<8>)
target_compile_options(batchol-guest-second PRIVATE --default-stream=per-thread)

add_executable(batchol-test-libraries libraries.cpp)
target_link_libraries(batchol-test-libraries PRIVATE batchol-guest-first batchol-guest-second)
batchol_add_test(guest.libraries batchol-test-libraries)
batchol_add_test(guest.symbols ${CMAKE_CURRENT_SOURCE_DIR}/symbols.sh $<TARGET_FILE:batchol-guest-first>
                 v${PROJECT_VERSION_MAJOR}_${PROJECT_VERSION_MINOR})

add_executable(batchol-test-nvrtc nvrtc.cpp)
target_link_libraries(batchol-test-nvrtc PRIVATE batchol_tool_headers CUDA::nvrtc)
batchol_add_test(guest.nvrtc batchol-test-nvrtc ${CMAKE_CURRENT_SOURCE_DIR}/runtime_kernels.cu ${PROJECT_SOURCE_DIR}/include
                 ${CUDAToolkit_INCLUDE_DIRS})

batchol_add_test(guest.headers ${CMAKE_CURRENT_SOURCE_DIR}/headers.sh ${CMAKE_CUDA_COMPILER})

add_executable(batchol-test-globals globals.cu)
target_link_libraries(batchol-test-globals PRIVATE batchol_tool_headers ${CMAKE_DL_LIBS})
batchol_add_test(guest.globals batchol-test-globals)
