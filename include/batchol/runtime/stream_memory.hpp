// Device memory that is allocated, cleared and freed in stream order.
#pragma once

#include <cstddef>
#include <cstdint>

#include <cuda_runtime_api.h>

#include <batchol/base/per_device.hpp>
#include <batchol/core/options.hpp>
#include <batchol/runtime/capture.hpp>
#include <batchol/runtime/graph_memory.hpp>
#include <batchol/runtime/status.hpp>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// Sets `pool` to the library's own. CUDA's default one gives its memory back at every synchronisation, so that each
/// call would spend milliseconds mapping it again; this one keeps up to the standard workspace.
inline cudaError_t find_scratch_pool(int ordinal, cudaMemPool_t& pool) {
  static PerDevice<cudaMemPool_t> pools;
  if (const cudaMemPool_t* known = pools.find(ordinal)) {
    pool = *known;
    return cudaSuccess;
  }
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location.type = cudaMemLocationTypeDevice;
  properties.location.id = ordinal;
  std::uint64_t kept = standard_workspace_bytes;
  cudaMemPool_t made = nullptr;
  if (const cudaError_t status = cudaMemPoolCreate(&made, &properties); status != cudaSuccess) return status;
  int waits = 0;  // One stream never waits for another's work, just to take over its memory.
  cudaError_t status = cudaMemPoolSetAttribute(made, cudaMemPoolAttrReleaseThreshold, &kept);
  if (status == cudaSuccess) status = cudaMemPoolSetAttribute(made, cudaMemPoolReuseAllowInternalDependencies, &waits);
  pool = pools.get(ordinal, [made] { return made; });
  if (pool != made) cudaMemPoolDestroy(made);  // Another thread was first.
  return status;
}

/// Device memory for the work that is put on `stream` while the object lives.
class StreamMemory {
 public:
  StreamMemory(std::size_t bytes, int ordinal, cudaStream_t stream) : stream_(stream), captured_(is_capturing(stream)) {
    cudaMemPool_t pool = nullptr;
    status_ = find_scratch_pool(ordinal, pool);
    if (!failed() && captured_) status_ = GraphMemory::allocate(&data_, bytes, ordinal, pool, stream);
    if (!failed() && !captured_) {
      GraphMemory::free_released(ordinal, stream);
      status_ = cudaMallocFromPoolAsync(&data_, bytes, pool, stream);
    }
    if (failed()) cudaGetLastError();
  }
  ~StreamMemory() {
    if (!failed() && !captured_) cudaFreeAsync(data_, stream_);
  }
  StreamMemory(const StreamMemory&) = delete;
  StreamMemory& operator=(const StreamMemory&) = delete;

  [[nodiscard]] bool failed() const { return status_ != cudaSuccess; }

  /// Throws `CudaError` if the allocation failed.
  [[nodiscard]] std::byte* data() const {
    check_cuda(status_, "allocating the least scratch that the call can do with (Options::scratch lends it some)");
    return static_cast<std::byte*>(data_);
  }

 private:
  RelaxedCapture relaxed_;
  void* data_ = nullptr;
  cudaStream_t stream_;
  bool captured_;
  cudaError_t status_ = cudaSuccess;
};

inline void clear_async(void* data, std::size_t bytes, cudaStream_t stream) {
  check_cuda(cudaMemsetAsync(data, 0, bytes, stream), "clearing device memory");
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
