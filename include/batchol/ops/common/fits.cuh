// The test that every native kernel's `can_run` ends in.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include <batchol/base/build.hpp>
#include <batchol/base/integer.hpp>
#include <batchol/core/device.hpp>
#include <batchol/runtime/capture.hpp>
#include <batchol/runtime/launch.cuh>
#include <batchol/select/kernel.hpp>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// Whether the GPU has code for `Function`, compiled for `least_arch` or newer, and the shared memory for it.
template <auto Function>
Verdict fits_device(const Device& device, std::size_t shared_bytes, int least_arch = 0) {
  const KernelFacts facts = kernel_facts<Function>(device);
  if (facts.arch == 0) return Verdict::no("this program holds no code for compute capability", device.arch);
  if (facts.arch < least_arch)
    return Verdict::no("it must be compiled for, and run on, an arch of at least", least_arch);
  if (shared_bytes > facts.shared_bytes) {
    return Verdict::no("it needs more bytes of shared memory than the GPU's",
                       static_cast<std::int64_t>(facts.shared_bytes));
  }
  return Verdict::yes();
}

/// How many blocks of that size a multiprocessor has the shared memory for.
inline std::int64_t blocks_that_fit(std::size_t shared_bytes, const Device& device) {
  constexpr std::size_t reserved = 1024;  // by CUDA, for each block
  return static_cast<std::int64_t>((device.shared_bytes + reserved) / (shared_bytes + reserved));
}

/// How many of those share a multiprocessor, in a launch of `blocks`.
inline std::int64_t blocks_at_once(std::size_t shared_bytes, std::int64_t blocks, const Device& device) {
  return std::min(blocks_that_fit(shared_bytes, device), ceil_div(blocks, device.multiprocessors));
}

/// `fits_device` for a kernel that prepares a vendor library's call on `stream`.
template <auto Function>
Verdict fits_vendor_call(const Device& device, cudaStream_t stream) {
  if (device.ordinal >= 0 && is_capturing(stream)) {
    return Verdict::no("it cannot be captured in a graph, since it may have to create a handle");
  }
  return fits_device<Function>(device, 0);
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
