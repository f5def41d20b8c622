// Device memory that is allocated, cleared and freed in stream order.
#pragma once

#include <cstddef>
#include <cstdint>

#include <cuda_runtime_api.h>

#include <batchol/core/options.hpp>
#include <batchol/core/per_device.hpp>
#include <batchol/runtime/status.hpp>

namespace batchol::detail {

/// The library's own pool. CUDA's default one gives its memory back at every synchronisation, so that each call would
/// spend milliseconds mapping it again; this one keeps up to the standard workspace.
inline cudaMemPool_t scratch_pool(int ordinal) {
  static PerDevice<cudaMemPool_t> pools;
  return pools.get(ordinal, [ordinal] {
    cudaMemPoolProps properties{};
    properties.allocType = cudaMemAllocationTypePinned;
    properties.location.type = cudaMemLocationTypeDevice;
    properties.location.id = ordinal;
    std::uint64_t kept = standard_workspace_bytes;
    cudaMemPool_t pool = nullptr;

    // Making a pool puts nothing on a stream, so it need not disturb a graph capture.
    cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
    cudaThreadExchangeStreamCaptureMode(&mode);
    cudaError_t status = cudaMemPoolCreate(&pool, &properties);
    if (status == cudaSuccess) status = cudaMemPoolSetAttribute(pool, cudaMemPoolAttrReleaseThreshold, &kept);
    cudaThreadExchangeStreamCaptureMode(&mode);
    check_cuda(status, "creating a memory pool (lend the call scratch instead)");
    return pool;
  });
}

/// Device memory for the work that is put on `stream` while the object lives.
class StreamMemory {
 public:
  StreamMemory(std::size_t bytes, int ordinal, cudaStream_t stream) : stream_(stream) {
    check_cuda(cudaMallocFromPoolAsync(&data_, bytes, scratch_pool(ordinal), stream),
               "allocating scratch (Workspace::min needs the least)");
  }
  ~StreamMemory() { cudaFreeAsync(data_, stream_); }
  StreamMemory(const StreamMemory&) = delete;
  StreamMemory& operator=(const StreamMemory&) = delete;

  [[nodiscard]] std::byte* data() const { return static_cast<std::byte*>(data_); }

 private:
  void* data_ = nullptr;
  cudaStream_t stream_;
};

inline void clear_async(void* data, std::size_t bytes, cudaStream_t stream) {
  check_cuda(cudaMemsetAsync(data, 0, bytes, stream), "clearing device memory");
}

}  // namespace batchol::detail
