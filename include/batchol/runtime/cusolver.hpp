// cuSOLVER's handles, and its routines for each scalar.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <string_view>
#include <vector>

#include <cusolverDn.h>

#include <batchol/core/error.hpp>
#include <batchol/core/scalar.hpp>
#include <batchol/runtime/status.hpp>

namespace batchol::detail {

inline void check_cusolver(cusolverStatus_t status, std::string_view routine) {
  if (status == CUSOLVER_STATUS_SUCCESS) return;
  throw CudaError(concat("batchol: cuSOLVER's ", routine, " failed with status ", static_cast<int>(status)), status);
}

inline bool is_capturing(cudaStream_t stream) {
  cudaStreamCaptureStatus capture{};
  check_cuda(cudaStreamIsCapturing(stream, &capture), "asking whether the stream is being captured");
  return capture != cudaStreamCaptureStatusNone;
}

/// A handle of the current GPU, on loan to one thread. Its routines take packed column-major lower triangles.
///
/// Handles are made on first need and kept to the end of the program: making or destroying one synchronises.
class Cusolver {
 public:
  Cusolver(int ordinal, cudaStream_t stream) : ordinal_(ordinal), stream_(stream) {
    const std::scoped_lock lock(pool().mutex);
    std::vector<Session*>& idle = pool().idle[ordinal];
    if (idle.empty()) idle.push_back(new Session);
    session_ = idle.back();
    idle.pop_back();
  }
  ~Cusolver() {
    const std::scoped_lock lock(pool().mutex);
    pool().idle[ordinal_].push_back(session_);
  }
  Cusolver(const Cusolver&) = delete;
  Cusolver& operator=(const Cusolver&) = delete;

  template <Scalar T>
  void potrf_batched(int n, T** items, int* info, int count) const {
    const auto call = [&]<class Theirs>(cusolverStatus_t (*routine)(cusolverDnHandle_t, cublasFillMode_t, int, Theirs**,
                                                                    int, int*, int)) {
      check_cusolver(routine(handle(), lower, n, reinterpret_cast<Theirs**>(items), n, info, count), "potrfBatched");
    };
    if constexpr (std::same_as<T, float>) {
      call(cusolverDnSpotrfBatched);
    } else if constexpr (std::same_as<T, double>) {
      call(cusolverDnDpotrfBatched);
    } else if constexpr (std::same_as<Real<T>, float>) {
      call(cusolverDnCpotrfBatched);
    } else {
      call(cusolverDnZpotrfBatched);
    }
  }

  /// The device bytes that `potrf` needs.
  template <Scalar T>
  [[nodiscard]] std::size_t potrf_work_bytes(std::int64_t n) const {
    return potrf_work<T>(n).device;
  }

  template <Scalar T>
  void potrf(std::int64_t n, T* item, void* work, int* info) const {
    const WorkBytes bytes = potrf_work<T>(n);
    std::vector<std::byte>& host = session_->host_work;
    if (host.size() < bytes.host) host.resize(bytes.host);
    check_cusolver(cusolverDnXpotrf(handle(), nullptr, lower, n, type<T>, item, n, type<T>, work, bytes.device,
                                    host.data(), bytes.host, info),
                   "Xpotrf");
  }

 private:
  struct Session {
    Session() { check_cusolver(cusolverDnCreate(&handle), "cusolverDnCreate"); }
    cusolverDnHandle_t handle = nullptr;
    std::vector<std::byte> host_work;
  };
  struct Pool {
    std::mutex mutex;
    std::map<int, std::vector<Session*>> idle;
  };
  struct WorkBytes {
    std::size_t device = 0;
    std::size_t host = 0;
  };

  static constexpr cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;
  template <Scalar T>
  static constexpr cudaDataType type = for_scalar<T>(CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F);

  static Pool& pool() {
    static Pool& shared = *new Pool;
    return shared;
  }

  [[nodiscard]] cusolverDnHandle_t handle() const {
    check_cusolver(cusolverDnSetStream(session_->handle, stream_), "cusolverDnSetStream");
    return session_->handle;
  }

  template <Scalar T>
  [[nodiscard]] WorkBytes potrf_work(std::int64_t n) const {
    WorkBytes bytes;
    check_cusolver(cusolverDnXpotrf_bufferSize(session_->handle, nullptr, lower, n, type<T>, nullptr, n, type<T>,
                                               &bytes.device, &bytes.host),
                   "Xpotrf_bufferSize");
    return bytes;
  }

  int ordinal_;
  cudaStream_t stream_;
  Session* session_;
};

}  // namespace batchol::detail
