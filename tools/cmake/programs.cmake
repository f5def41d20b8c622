# What this project's own programs share. Users of the library need none of it.

if(NOT BATCHOL_WITH_CUSOLVER)
  message(FATAL_ERROR "The tools and tests compare with cuSOLVER: set BATCHOL_WITH_CUSOLVER=ON or BATCHOL_BUILD_TOOLS=OFF")
endif()
if(NOT DEFINED CMAKE_CUDA_ARCHITECTURES)
  set(CMAKE_CUDA_ARCHITECTURES 90)
endif()
enable_language(CUDA)

set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)

add_library(batchol_tool_headers INTERFACE)
target_include_directories(batchol_tool_headers INTERFACE ${PROJECT_SOURCE_DIR}/tools)
target_link_libraries(batchol_tool_headers INTERFACE batchol_headers)
target_compile_options(batchol_tool_headers INTERFACE $<$<COMPILE_LANGUAGE:CXX>:-Wall -Wextra>
                       $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-Wall,-Wextra>)

set(batchol_type_f32 float)
set(batchol_type_f64 double)
set(batchol_type_c32 batchol::tools::Complex32)
set(batchol_type_c64 batchol::tools::Complex64)

# Where no kernel will run, optimising them would only cost time.
option(BATCHOL_OPTIMISE_KERNELS "Optimise the device code of the tools and tests" ON)
if(NOT BATCHOL_OPTIMISE_KERNELS AND CMAKE_CUDA_COMPILER_VERSION VERSION_GREATER_EQUAL 13.0)
  add_compile_options($<$<COMPILE_LANGUAGE:CUDA>:--Ofast-compile=max>)
endif()

# Compiles every kernel once, with the given flags: a library <name>_<scalar> for each scalar, and <name> for all four.
function(batchol_add_kernels name)
  add_library(${name} INTERFACE)
  foreach(scalar f32 f64 c32 c64)
    add_library(${name}_${scalar} STATIC ${PROJECT_SOURCE_DIR}/tools/common/kernels.cu)
    target_compile_definitions(${name}_${scalar} PRIVATE BATCHOL_SCALAR=${batchol_type_${scalar}})
    target_compile_options(${name}_${scalar} PRIVATE -O2 ${ARGN})
    target_link_libraries(${name}_${scalar} PUBLIC batchol::batchol batchol_tool_headers)
    target_link_libraries(${name} INTERFACE ${name}_${scalar})
  endforeach()
endfunction()

# A hash of the code that may decide an operation's times: every header that its candidates include, directly or not,
# but for the tables and the code that reads them. Comments and layout do not count.
function(batchol_hash_kernel_sources operation result)
  set(root ${PROJECT_SOURCE_DIR}/include/batchol)
  set(unread ops/${operation}/candidates.cuh)
  set(read "")
  set(code "")
  while(unread)
    list(POP_FRONT unread file)
    list(APPEND read ${file})
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${root}/${file})
    file(READ ${root}/${file} text)
    string(REGEX MATCHALL "#include <batchol/[^>]+" included "${text}")
    list(TRANSFORM included REPLACE "#include <batchol/" "")
    list(FILTER included EXCLUDE REGEX "^(select|tuned)/")
    list(APPEND unread ${included})
    list(REMOVE_DUPLICATES unread)
    list(REMOVE_ITEM unread ${read})
    string(REGEX REPLACE "(//|#include)[^\n]*|[ \t\r\n]" "" text "${text}")
    string(APPEND code "${text}")
  endwhile()
  string(SHA256 hash "${code}")
  string(SUBSTRING ${hash} 0 16 hash)
  set(${result} ${hash} PARENT_SCOPE)
endfunction()
