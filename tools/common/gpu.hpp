// Whether this machine has a GPU, and which.
#pragma once

#include <stdexcept>
#include <string>

#include <cuda_runtime_api.h>

#include <batchol/runtime/current_device.hpp>

namespace batchol::tools {

inline bool has_gpu() {
  int count = 0;
  return cudaGetDeviceCount(&count) == cudaSuccess && count > 0;
}

inline void require_gpu() {
  if (!has_gpu()) throw std::runtime_error("this needs a GPU, and CUDA finds none that it can use");
}

inline std::string gpu_name() {
  cudaDeviceProp properties{};
  detail::check_cuda(cudaGetDeviceProperties(&properties, detail::current_device().ordinal), "reading the GPU's name");
  return properties.name;
}

/// `13.0`
inline std::string toolkit_version() { return detail::concat(CUDART_VERSION / 1000, ".", CUDART_VERSION % 1000 / 10); }

}  // namespace batchol::tools
