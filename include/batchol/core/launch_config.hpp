// What a kernel launch is made of, besides its arguments.
#pragma once

#include <cstddef>
#include <cstdint>

#include <cuda_runtime_api.h>

#include <batchol/base/build.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {

/// The name of a launch in a profile. It must be known at compile time, so that it costs nothing to make.
class Label {
 public:
  consteval Label(const char* text) : text_(text) {}

  [[nodiscard]] constexpr const char* text() const { return text_; }

 private:
  const char* text_;
};

/// A one-dimensional launch.
struct LaunchConfig {
  std::int64_t blocks = 0;
  int threads = 0;
  /// Dynamic shared memory. It may exceed 48 KiB.
  std::size_t shared_bytes = 0;
  cudaStream_t stream = nullptr;
};

namespace detail {

/// What the toolchain made of one kernel, for one GPU.
struct KernelFacts {
  /// The architecture that its code was compiled for, which may be older than the GPU; 0 if the GPU cannot load it.
  int arch = 0;
  /// The most dynamic shared memory that it can be given.
  std::size_t shared_bytes = 0;
};

}  // namespace detail
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
