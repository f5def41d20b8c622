// Graph capture: on the call's own stream, and in other threads.
#pragma once

#include <cuda_runtime_api.h>

#include <batchol/runtime/status.hpp>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// The legacy stream counts as captured while a stream that it waits for is.
inline bool is_capturing(cudaStream_t stream) {
  cudaStreamCaptureStatus capture{};
  const cudaError_t status = cudaStreamIsCapturing(stream, &capture);
  if (status == cudaErrorStreamCaptureImplicit) {
    cudaGetLastError();
    return true;
  }
  check_cuda(status, "asking whether the stream is being captured");
  return capture != cudaStreamCaptureStatusNone;
}

/// While any thread captures in global mode, CUDA refuses every thread's allocations, and spoils that capture. No graph
/// depends on the library's, so they are made while one of these lives.
class RelaxedCapture {
 public:
  RelaxedCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  ~RelaxedCapture() { cudaThreadExchangeStreamCaptureMode(&mode_); }
  RelaxedCapture(const RelaxedCapture&) = delete;
  RelaxedCapture& operator=(const RelaxedCapture&) = delete;

 private:
  cudaStreamCaptureMode mode_ = cudaStreamCaptureModeRelaxed;
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
