// cuSOLVER as its users call it, with none of batchol's wrapping.
#pragma once

#include <cstdint>
#include <vector>

#include <batchol/core/batch.hpp>
#include <batchol/runtime/current_device.hpp>
#include <batchol/runtime/cusolver.hpp>

#include "common/device_array.hpp"

namespace batchol::tools {

/// A device array of pointers to the items of a strided batch.
template <Scalar T>
DeviceArray<T*> pointers_to(const Batch<T>& batch) {
  std::vector<T*> pointers(batch.count());
  for (std::int64_t item = 0; item < batch.count(); ++item) pointers[item] = batch[item].data();
  return DeviceArray<T*>(pointers);
}

/// Factors the lower triangles of packed column-major matrices, on the default stream.
template <Scalar T>
void cusolver_potrf(std::int64_t n, const DeviceArray<T*>& items, int* info) {
  detail::Cusolver(cudaStreamLegacy)
      .potrf_batched(static_cast<int>(n), items.get(), info, static_cast<int>(items.size()));
}

/// Solves with those factors, for one right-hand side each. cuSOLVER writes one `info` for all.
template <Scalar T>
void cusolver_potrs(std::int64_t order, const DeviceArray<T*>& factors, const DeviceArray<T*>& sides, int* info) {
  const detail::Cusolver cusolver(cudaStreamLegacy);
  const auto n = static_cast<int>(order);
  using Theirs = detail::VendorScalar<T>;
  const auto routine = detail::routine_for<T>(cusolverDnSpotrsBatched, cusolverDnDpotrsBatched, cusolverDnCpotrsBatched,
                                              cusolverDnZpotrsBatched);
  detail::check_cusolver(
      routine(cusolver.handle(), CUBLAS_FILL_MODE_LOWER, n, 1, reinterpret_cast<Theirs**>(factors.get()), n,
              reinterpret_cast<Theirs**>(sides.get()), n, info, static_cast<int>(sides.size())),
      "potrsBatched");
}

/// cuSOLVER's `Xpotrf` on one packed column-major item after another, with its workspace allocated beforehand.
template <Scalar T>
class CusolverLoop {
 public:
  explicit CusolverLoop(const Batch<T>& a) : a_(a), work_(cusolver_.potrf_work_bytes<T>(a.rows())) {}

  void potrf(int* info) const {
    for (std::int64_t item = 0; item < a_.count(); ++item)
      cusolver_.potrf(a_.rows(), a_[item].data(), work_.get(), info + item);
  }

 private:
  Batch<T> a_;
  detail::Cusolver cusolver_{cudaStreamLegacy};
  DeviceArray<std::byte> work_;
};

}  // namespace batchol::tools
