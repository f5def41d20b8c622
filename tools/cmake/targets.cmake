# The library's targets, the same from the source tree and from an installed package. CUDAToolkit has been found.

option(BATCHOL_WITH_CUSOLVER "Compile the Vendor choices, and link cuSOLVER and cuBLAS" ON)

function(batchol_define_targets include_dir)
  # The headers with nothing linked, for builds that bring their own runtime.
  add_library(batchol_headers INTERFACE IMPORTED GLOBAL)
  set_target_properties(batchol_headers PROPERTIES SYSTEM OFF)
  target_include_directories(batchol_headers INTERFACE ${include_dir})
  # CMake refuses a feature of C++ in a project that has only CUDA, whose targets it tells by their having no compiler.
  target_compile_features(batchol_headers INTERFACE $<$<BOOL:$<CXX_COMPILER_ID>>:cxx_std_20>)
  # CMake 3.25.1 does not know C++20 for CUDA.
  target_compile_options(batchol_headers INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>)
  # Since CUDA 13, CCCL has a folder of its own, which only nvcc finds unaided.
  foreach(folder IN LISTS CUDAToolkit_INCLUDE_DIRS)
    target_include_directories(batchol_headers SYSTEM INTERFACE ${folder})
    if(EXISTS ${folder}/cccl)
      target_include_directories(batchol_headers SYSTEM INTERFACE ${folder}/cccl)
    endif()
  endforeach()

  add_library(batchol::batchol INTERFACE IMPORTED GLOBAL)
  target_link_libraries(batchol::batchol INTERFACE batchol_headers ${CMAKE_DL_LIBS})
  if(BATCHOL_WITH_CUSOLVER)
    target_compile_definitions(batchol::batchol INTERFACE BATCHOL_WITH_CUSOLVER)
    target_link_libraries(batchol::batchol INTERFACE CUDA::cusolver CUDA::cublas)
  endif()
endfunction()
