// Stands in for the CUDA runtime's C++ launch, and sends launches to the SIMT runner.
#pragma once

#include <functional>

#include <cuda_runtime_api.h>

#include "runner.hpp"

namespace simt {

/// What a real GPU would say to the launch.
cudaError_t check_launch(const cudaLaunchConfig_t& config, const void* kernel);

}  // namespace simt

// NOLINTBEGIN(readability-identifier-naming)

template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t* config, void (*kernel)(Parameters...),
                               const Arguments&... arguments) {
  const cudaError_t status = simt::check_launch(*config, reinterpret_cast<const void*>(kernel));
  if (status == cudaSuccess) {
    const auto thread = [&] { kernel(arguments...); };
    simt::run_grid(config->gridDim.x, config->blockDim.x, config->dynamicSmemBytes, std::cref(thread));
  }
  return status;
}

// NOLINTEND(readability-identifier-naming)
