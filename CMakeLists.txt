cmake_minimum_required(VERSION 3.25)
project(batchol VERSION 0.1.0 DESCRIPTION "Batched Cholesky factorization for CUDA" LANGUAGES CXX)

option(BATCHOL_WITH_CUSOLVER "Compile the Vendor choice, and link cuSOLVER" ON)
option(BATCHOL_BUILD_TOOLS "Build the quick start, the tuner and the benchmark" ${PROJECT_IS_TOP_LEVEL})
option(BATCHOL_BUILD_TESTS "Build the tests, which need doctest and the tools" OFF)
option(BATCHOL_TEST_FAST_MATH "Also test the kernels as --use_fast_math compiles them" OFF)

find_package(CUDAToolkit 12 REQUIRED)

# The headers with nothing linked, for builds that bring their own runtime.
add_library(batchol_headers INTERFACE)
target_include_directories(batchol_headers INTERFACE include)
target_compile_features(batchol_headers INTERFACE cxx_std_20)
# CMake 3.25.1 does not know C++20 for CUDA.
target_compile_options(batchol_headers INTERFACE $<$<COMPILE_LANGUAGE:CUDA>:-std=c++20>)
# Since CUDA 13, CCCL has a folder of its own, which only nvcc finds unaided.
foreach(folder IN LISTS CUDAToolkit_INCLUDE_DIRS)
  target_include_directories(batchol_headers SYSTEM INTERFACE ${folder})
  if(EXISTS ${folder}/cccl)
    target_include_directories(batchol_headers SYSTEM INTERFACE ${folder}/cccl)
  endif()
endforeach()

add_library(batchol INTERFACE)
add_library(batchol::batchol ALIAS batchol)
target_link_libraries(batchol INTERFACE batchol_headers ${CMAKE_DL_LIBS})
if(BATCHOL_WITH_CUSOLVER)
  target_compile_definitions(batchol INTERFACE BATCHOL_WITH_CUSOLVER)
  target_link_libraries(batchol INTERFACE CUDA::cusolver)
endif()

if(BATCHOL_BUILD_TOOLS OR BATCHOL_BUILD_TESTS)
  include(tools/cmake/programs.cmake)
  add_subdirectory(tools)
  add_subdirectory(bench)
endif()
if(BATCHOL_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
