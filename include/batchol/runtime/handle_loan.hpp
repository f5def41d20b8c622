// The handles of vendor libraries, shared among threads.
#pragma once

#include <map>
#include <mutex>
#include <vector>

#include <cuda_runtime_api.h>

#include <batchol/runtime/status.hpp>

namespace batchol::detail {

inline bool is_capturing(cudaStream_t stream) {
  cudaStreamCaptureStatus capture{};
  check_cuda(cudaStreamIsCapturing(stream, &capture), "asking whether the stream is being captured");
  return capture != cudaStreamCaptureStatusNone;
}

/// A `Handle` of the current GPU, on loan to one thread.
///
/// Handles are made on first need and kept to the end of the program: making or destroying one synchronises.
template <class Handle>
class HandleLoan {
 public:
  explicit HandleLoan(int ordinal) : ordinal_(ordinal) {
    const std::scoped_lock lock(pool().mutex);
    std::vector<Handle*>& idle = pool().idle[ordinal];
    if (idle.empty()) idle.push_back(new Handle);
    handle_ = idle.back();
    idle.pop_back();
  }
  ~HandleLoan() {
    const std::scoped_lock lock(pool().mutex);
    pool().idle[ordinal_].push_back(handle_);
  }
  HandleLoan(const HandleLoan&) = delete;
  HandleLoan& operator=(const HandleLoan&) = delete;

  Handle* operator->() const { return handle_; }

 private:
  struct Pool {
    std::mutex mutex;
    std::map<int, std::vector<Handle*>> idle;
  };

  static Pool& pool() {
    static Pool& shared = *new Pool;
    return shared;
  }

  int ordinal_;
  Handle* handle_;
};

}  // namespace batchol::detail
