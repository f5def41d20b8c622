// The one function that launches kernels.
#pragma once

#include <cstddef>
#include <limits>

#include <cuda_runtime.h>

#include <batchol/core/build.hpp>
#include <batchol/core/device.hpp>
#include <batchol/core/launch_config.hpp>
#include <batchol/core/per_device.hpp>
#include <batchol/runtime/current_device.hpp>
#include <batchol/runtime/range.hpp>
#include <batchol/runtime/status.hpp>

namespace batchol::detail::inline BATCHOL_DETAIL_BUILD {

/// For a GPU that is only described: the newest of this source file's architectures that it could load.
inline KernelFacts assumed_kernel_facts(const Device& device) {
  KernelFacts facts{.shared_bytes = device.shared_bytes};
  for (const int arch : {BATCHOL_DETAIL_ARCHS}) {
    if (arch / 10 <= device.arch) facts.arch = arch / 10;
  }
  return facts;
}

/// `device` is the current GPU, or one that is only described.
template <auto Function>
KernelFacts kernel_facts(const Device& device) {
  if (device.ordinal < 0) return assumed_kernel_facts(device);
  static PerDevice<KernelFacts> facts;
  return facts.get(device.ordinal, [&device] {
    cudaFuncAttributes attributes{};
    const cudaError_t status = cudaFuncGetAttributes(&attributes, Function);
    if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorInvalidDeviceFunction) {
      cudaGetLastError();
      return KernelFacts{};
    }
    check_cuda(status, "loading a kernel");
    return KernelFacts{.arch = attributes.ptxVersion, .shared_bytes = device.shared_bytes - attributes.sharedSizeBytes};
  });
}

}  // namespace batchol::detail::inline BATCHOL_DETAIL_BUILD

namespace batchol::inline BATCHOL_DETAIL_BUILD {

/// Launches the kernel `Function` inside a profiler range named `label`. Throws `CudaError` if the launch fails.
template <auto Function, class... Arguments>
void launch(Label label, const LaunchConfig& config, const Arguments&... arguments) {
  const detail::ProfilerRange range(label);
  if (config.blocks > std::numeric_limits<int>::max()) detail::check_cuda(cudaErrorInvalidConfiguration, label.text());

  constexpr std::size_t granted_by_default = std::size_t{48} << 10;
  if (config.shared_bytes > granted_by_default) {
    // Always the most: a smaller limit, set by another thread, could land between this call and the launch.
    const auto most = static_cast<int>(detail::kernel_facts<Function>(detail::current_device()).shared_bytes);
    detail::check_cuda(cudaFuncSetAttribute(Function, cudaFuncAttributeMaxDynamicSharedMemorySize, most), label.text());
  }

  cudaLaunchConfig_t cuda_config{};
  cuda_config.gridDim = dim3(static_cast<unsigned>(config.blocks));
  cuda_config.blockDim = dim3(static_cast<unsigned>(config.threads));
  cuda_config.dynamicSmemBytes = config.shared_bytes;
  cuda_config.stream = config.stream;
  detail::check_cuda(cudaLaunchKernelEx(&cuda_config, Function, arguments...), label.text());
}

}  // namespace batchol::inline BATCHOL_DETAIL_BUILD
