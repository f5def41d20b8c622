// The one function that launches kernels.
#pragma once

#include <cstddef>
#include <limits>

#include <cuda_runtime.h>

#include <batchol/arch/dependent_launch.cuh>
#include <batchol/base/build.hpp>
#include <batchol/base/per_device.hpp>
#include <batchol/core/device.hpp>
#include <batchol/core/launch_config.hpp>
#include <batchol/runtime/current_device.hpp>
#include <batchol/runtime/default_stream.hpp>
#include <batchol/runtime/range.hpp>
#include <batchol/runtime/status.hpp>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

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
  if (const KernelFacts* facts = known.find(device.ordinal)) return *facts;
  cudaFuncAttributes attributes{};
  const cudaError_t status = cudaFuncGetAttributes(&attributes, kernel);
  if (status == cudaErrorNoKernelImageForDevice || status == cudaErrorInvalidDeviceFunction) {
    cudaGetLastError();
    return {};  // This is not kept: a global's constructor may ask before the kernel has been registered.
  }
  check_cuda(status, "loading a kernel");
  return known.get(device.ordinal, [&] {
    return KernelFacts{.arch = attributes.ptxVersion, .shared_bytes = device.shared_bytes - attributes.sharedSizeBytes};
  });
}

template <auto Function>
KernelFacts kernel_facts(const Device& device) {
  static PerDevice<KernelFacts> known;
  return kernel_facts(reinterpret_cast<const void*>(Function), known, device);
}

/// A kernel, with a type that tells only its parameters. What launches it is then compiled once for all such kernels.
template <class... Parameters>
struct KernelHandle {
  void (*function)(Parameters...);
  KernelFacts (*facts)(const Device&);
};

template <auto Function>
constexpr auto handle_of() {
  return []<class... Parameters>(void (*function)(Parameters...)) {
    return KernelHandle<Parameters...>{function, kernel_facts<Function>};
  }(Function);
}

/// When a kernel may start. A programmatic dependent launch starts while the one before it still runs, if its code is
/// for sm_90 or newer, and must call `arch::await_previous_launch` before it touches that launch's data.
enum class Start { serial, programmatic };

/// All of a launch that is the same for every kernel. It holds the range.
class LaunchScope {
 public:
  [[gnu::noinline]] LaunchScope(Label label, const LaunchConfig& config, Start start, const void* kernel,
                                KernelFacts (*facts)(const Device&))
      : label_(label), range_(label) {
    if (config.blocks > std::numeric_limits<int>::max()) check(cudaErrorInvalidConfiguration);

    if (config.shared_bytes > 0) grant_shared_memory(config.shared_bytes, kernel, facts);
    constexpr bool graphs_take_dependent_launches = CUDART_VERSION >= 12030;
    if (graphs_take_dependent_launches && start == Start::programmatic &&
        facts(current_device()).arch >= arch::first_with_dependent_launch) {
      programmatic_.id = cudaLaunchAttributeProgrammaticStreamSerialization;
      programmatic_.val.programmaticStreamSerializationAllowed = 1;
      config_.attrs = &programmatic_;
      config_.numAttrs = 1;
    }

    config_.gridDim = dim3(static_cast<unsigned>(config.blocks));
    config_.blockDim = dim3(static_cast<unsigned>(config.threads));
    config_.dynamicSmemBytes = config.shared_bytes;
    config_.stream = config.stream;
  }

  [[nodiscard]] const cudaLaunchConfig_t* config() const { return &config_; }
  void check(cudaError_t status) const { check_cuda(status, label_.text()); }

 private:
  /// By default a kernel gets 48 KiB, of which its static shared memory is part.
  void grant_shared_memory(std::size_t bytes, const void* kernel, KernelFacts (*facts)(const Device&)) const {
    const Device& device = current_device();
    const std::size_t most = facts(device).shared_bytes;
    if (bytes + (device.shared_bytes - most) <= std::size_t{48} << 10) return;
    // Always the most: a smaller limit, set by another thread, could land between this call and the launch.
    check(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, static_cast<int>(most)));
  }

  Label label_;
  ProfilerRange range_;
  cudaLaunchAttribute programmatic_{};
  cudaLaunchConfig_t config_{};
};

template <class... Parameters, class... Arguments>
void launch_kernel(KernelHandle<Parameters...> kernel, Label label, const LaunchConfig& config, Start start,
                   const Arguments&... arguments) {
  const LaunchScope scope(label, config, start, reinterpret_cast<const void*>(kernel.function), kernel.facts);
  scope.check(cudaLaunchKernelEx(scope.config(), kernel.function, arguments...));
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
inline namespace BATCHOL_DETAIL_CALLER {

/// Launches the kernel `Function` inside a profiler range named `label`. Throws `CudaError` if the launch fails.
template <auto Function, class... Arguments>
void launch(Label label, LaunchConfig config, const Arguments&... arguments) {
  config.stream = detail::explicit_stream(config.stream);
  detail::launch_kernel(detail::handle_of<Function>(), label, config, detail::Start::serial, arguments...);
}

}  // namespace BATCHOL_DETAIL_CALLER
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
