// cuSOLVER's routines for each scalar.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include <cusolverDn.h>

#include <batchol/core/error.hpp>
#include <batchol/core/scalar.hpp>
#include <batchol/runtime/handle_loan.hpp>
#include <batchol/runtime/vendor_scalar.hpp>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

inline void check_cusolver(cusolverStatus_t status, std::string_view routine) {
  if (status == CUSOLVER_STATUS_SUCCESS) return;
  throw CudaError(concat("batchol: cuSOLVER's ", routine, " failed with status ", static_cast<int>(status)), status);
}

/// cuSOLVER on the current GPU, for one thread. Its routines take packed column-major lower triangles.
class Cusolver {
 public:
  explicit Cusolver(cudaStream_t stream) : stream_(stream), session_(stream) {}

  [[nodiscard]] cusolverDnHandle_t handle() const {
    check_cusolver(cusolverDnSetStream(session_->handle, stream_), "cusolverDnSetStream");
    return session_->handle;
  }

  template <Scalar T>
  void potrf_batched(int n, T** items, int* info, int count) const {
    const auto routine = routine_for<T>(cusolverDnSpotrfBatched, cusolverDnDpotrfBatched, cusolverDnCpotrfBatched,
                                        cusolverDnZpotrfBatched);
    check_cusolver(routine(handle(), lower, n, reinterpret_cast<VendorScalar<T>**>(items), n, info, count),
                   "potrfBatched");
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
  struct WorkBytes {
    std::size_t device = 0;
    std::size_t host = 0;
  };

  static constexpr cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;
  template <Scalar T>
  static constexpr cudaDataType type = for_scalar<T>(CUDA_R_32F, CUDA_R_64F, CUDA_C_32F, CUDA_C_64F);

  template <Scalar T>
  [[nodiscard]] WorkBytes potrf_work(std::int64_t n) const {
    WorkBytes bytes;
    check_cusolver(cusolverDnXpotrf_bufferSize(session_->handle, nullptr, lower, n, type<T>, nullptr, n, type<T>,
                                               &bytes.device, &bytes.host),
                   "Xpotrf_bufferSize");
    return bytes;
  }

  cudaStream_t stream_;
  HandleLoan<Session> session_;
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
