// cuBLAS's routines for each scalar.
#pragma once

#include <string_view>

#include <cublas_v2.h>

#include <batchol/core/error.hpp>
#include <batchol/core/scalar.hpp>
#include <batchol/runtime/handle_loan.hpp>
#include <batchol/runtime/vendor_scalar.hpp>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

inline void check_cublas(cublasStatus_t status, std::string_view routine) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw CudaError(concat("batchol: cuBLAS's ", routine, " failed with status ", static_cast<int>(status)), status);
}

/// The arguments of `trsmBatched`, for column-major matrices. The right-hand sides are `rows` x `cols`.
struct TrsmCall {
  cublasSideMode_t side;
  cublasFillMode_t uplo;
  cublasOperation_t operation;
  int rows, cols, l_ld, b_ld;
  cublasDiagType_t diagonal = CUBLAS_DIAG_NON_UNIT;
};

/// cuBLAS on the current GPU, for one thread.
class Cublas {
 public:
  explicit Cublas(cudaStream_t stream) : session_(stream) {
    check_cublas(cublasSetStream(handle(), stream), "cublasSetStream");
  }

  [[nodiscard]] cublasHandle_t handle() const { return session_->handle; }

  template <Scalar T>
  void trsm_batched(const TrsmCall& c, const T* const* l, T* const* b, int count) const {
    using Theirs = VendorScalar<T>;
    const T one = 1;
    const auto routine = routine_for<T>(cublasStrsmBatched, cublasDtrsmBatched, cublasCtrsmBatched, cublasZtrsmBatched);
    check_cublas(routine(handle(), c.side, c.uplo, c.operation, c.diagonal, c.rows, c.cols,
                         reinterpret_cast<const Theirs*>(&one), reinterpret_cast<const Theirs* const*>(l), c.l_ld,
                         reinterpret_cast<Theirs* const*>(b), c.b_ld, count),
                 "trsmBatched");
  }

 private:
  struct Session {
    Session() { check_cublas(cublasCreate(&handle), "cublasCreate"); }
    cublasHandle_t handle = nullptr;
  };

  HandleLoan<Session> session_;
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
