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

/// `device` is the current GPU, or one that is only described. `known` is the kernel's own.
[[gnu::noinline]] inline KernelFacts kernel_facts(const void* kernel, PerDevice<KernelFacts>& known,
                                                  const Device& device) {
  if (device.ordinal < 0) return assumed_kernel_facts(device);
  return known.get(device.ordinal, [&] {
    cudaFuncAttributes attributes{};
    const cudaError_t status = cudaFuncGetAttributes(&attributes, kernel);
    if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorInvalidDeviceFunction) {
      cudaGetLastError();
      return KernelFacts{};
    }
    check_cuda(status, "loading a kernel");
    return KernelFacts{.arch = attributes.ptxVersion, .shared_bytes = device.shared_bytes - attributes.sharedSizeBytes};
  });
}

template <auto Function>
KernelFacts kernel_facts(const Device& device) {
  static PerDevice<KernelFacts> known;
  return kernel_facts(reinterpret_cast<const void*>(Function), known, device);
}

/// All of a launch that is the same for every kernel, and so need not be compiled for each. It holds the range.
class LaunchScope {
 public:
  [[gnu::noinline]] LaunchScope(Label label, const LaunchConfig& config, const void* kernel,
                                KernelFacts (*facts)(const Device&))
      : label_(label), range_(label) {
    if (config.blocks > std::numeric_limits<int>::max()) check(cudaErrorInvalidConfiguration);

    constexpr std::size_t granted_by_default = std::size_t{48} << 10;
    if (config.shared_bytes > granted_by_default) {
      // Always the most: a smaller limit, set by another thread, could land between this call and the launch.
      const auto most = static_cast<int>(facts(current_device()).shared_bytes);
      check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, most));
    }

    config_.gridDim = dim3(static_cast<unsigned>(config.blocks));
    config_.blockDim = dim3(static_cast<unsigned>(config.threads));
    config_.dynamicSmemBytes = config.shared_bytes;
    config_.stream = config.stream;
  }

  [[nodiscard]] const cudaLaunchConfig_t* config() const { return &config_; }
  [[gnu::noinline]] void check(cudaError_t status) const { check_cuda(status, label_.text()); }

 private:
  Label label_;
  ProfilerRange range_;
  cudaLaunchConfig_t config_{};
};

}  // namespace batchol::detail::inline BATCHOL_DETAIL_BUILD

namespace batchol::inline BATCHOL_DETAIL_BUILD {

/// Launches the kernel `Function` inside a profiler range named `label`. Throws `CudaError` if the launch fails.
template <auto Function, class... Arguments>
void launch(Label label, const LaunchConfig& config, const Arguments&... arguments) {
  const detail::LaunchScope scope(label, config, reinterpret_cast<const void*>(Function),
                                  detail::kernel_facts<Function>);
  scope.check(cudaLaunchKernelEx(scope.config(), Function, arguments...));
}

}  // namespace batchol::inline BATCHOL_DETAIL_BUILD
