// Asks the CUDA runtime about the calling thread's GPU.
#pragma once

#include <cstddef>

#include <cuda_runtime_api.h>

#include <batchol/base/per_device.hpp>
#include <batchol/core/device.hpp>
#include <batchol/runtime/status.hpp>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

inline const Device& current_device() {
  static PerDevice<Device> devices;
  int ordinal = 0;
  check_cuda(cudaGetDevice(&ordinal), "finding the current GPU (the Host choice needs none)");
  return devices.get(ordinal, [ordinal] {
    const auto attribute = [ordinal](cudaDeviceAttr which) {
      int value = 0;
      check_cuda(cudaDeviceGetAttribute(&value, which, ordinal), "reading the GPU's attributes");
      return value;
    };
    return Device{
        .ordinal = ordinal,
        .arch = 10 * attribute(cudaDevAttrComputeCapabilityMajor) + attribute(cudaDevAttrComputeCapabilityMinor),
        .multiprocessors = attribute(cudaDevAttrMultiProcessorCount),
        .shared_bytes = static_cast<std::size_t>(attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin))};
  });
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
