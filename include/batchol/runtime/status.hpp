// Turns the CUDA runtime's statuses into exceptions.
#pragma once

#include <string_view>

#include <cuda_runtime_api.h>

#include <batchol/core/error.hpp>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

[[noreturn, gnu::cold, gnu::noinline]] inline void throw_failure(cudaError_t status, std::string_view doing) {
  cudaGetLastError();  // The exception reports it; the caller's next check should not find it again.
  throw CudaError(concat("batchol: ", doing, " failed: ", cudaGetErrorName(status), ": ", cudaGetErrorString(status)),
                  status);
}

inline void check_cuda(cudaError_t status, std::string_view doing) {
  if (status != cudaSuccess) throw_failure(status, doing);
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
