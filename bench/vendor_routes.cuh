// The least time in which cuSOLVER and cuBLAS do an operation: by a batched call, or by a loop over the items.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "ops/potri.cuh"
#include "ops/potrs.cuh"
#include "ops/trsm.cuh"
#include "timer.cuh"
#include "timing/cusolver_peer.hpp"
#include "timing/workload.cuh"

namespace batchol::bench {

/// Each method takes the order, the count and the right-hand sides of a case, and stores them as the vendor likes best.
template <Scalar T>
class VendorRoutes {
 public:
  explicit VendorRoutes(const Timer& timer) : timer_(timer) {}

  double potrf(const tools::Case& shape) {
    const tools::Operands<T> x = prepare(factoring_, shape);
    const tools::DeviceArray<T*> items = tools::pointers_to(x.a);
    const double batched = time(factoring_, shape.n <= 4096, [&] { tools::cusolver_potrf(shape.n, items, x.info); });
    if (!loops(shape)) return batched;
    const tools::CusolverLoop<T> loop(x.a);
    return std::min(batched, time(factoring_, true, [&] { loop.potrf(x.info); }));
  }

  double trsm(const tools::Case& shape) { return substitutions(one_pass_, shape, {CUBLAS_OP_N}); }

  double potrs(const tools::Case& shape) {
    double best = substitutions(two_passes_, shape, {CUBLAS_OP_N, CUBLAS_OP_C});
    const tools::Operands<T> x = two_passes_.operands();
    const auto n = static_cast<int>(shape.n);
    const auto routine = detail::routine_for<T>(cusolverDnSpotrs, cusolverDnDpotrs, cusolverDnCpotrs, cusolverDnZpotrs);
    best = std::min(best, time_loop(two_passes_, [&](std::int64_t item) {
                      detail::check_cusolver(routine(handle_, lower, n, static_cast<int>(shape.nrhs), theirs(x.l[item]),
                                                     n, theirs(x.b[item]), n, x.info),
                                             "potrs");
                    }));
    if (shape.nrhs > 1 || shape.count > most_batched) return best;
    const tools::DeviceArray<T*> l = tools::pointers_to(x.l);
    const tools::DeviceArray<T*> b = tools::pointers_to(x.b);
    return std::min(best, time(two_passes_, true, [&] { tools::cusolver_potrs(n, l, b, x.info); }));
  }

  double trtri(const tools::Case& shape) { return trsm(on_identity(shape)); }

  double potri(const tools::Case& shape) {
    const double solving = potrs(on_identity(shape));
    if (!loops(shape)) return solving;
    const tools::Operands<T> x = prepare(inverting_, shape);
    const auto n = static_cast<int>(shape.n);
    int elements = 0;
    const auto size = detail::routine_for<T>(cusolverDnSpotri_bufferSize, cusolverDnDpotri_bufferSize,
                                             cusolverDnCpotri_bufferSize, cusolverDnZpotri_bufferSize);
    detail::check_cusolver(size(handle_, lower, n, theirs(x.l[0]), n, &elements), "potri_bufferSize");
    const tools::DeviceArray<Theirs> work(elements);
    const auto routine = detail::routine_for<T>(cusolverDnSpotri, cusolverDnDpotri, cusolverDnCpotri, cusolverDnZpotri);
    return std::min(solving, time_loop(inverting_, [&](std::int64_t item) {
                      detail::check_cusolver(
                          routine(handle_, lower, n, theirs(x.l[item]), n, work.get(), elements, x.info + item),
                          "potri");
                    }));
  }

 private:
  using Theirs = detail::VendorScalar<T>;

  static constexpr cublasFillMode_t lower = CUBLAS_FILL_MODE_LOWER;
  /// cuBLAS spreads items and right-hand sides over a grid's short dimensions.
  static constexpr std::int64_t most_batched = 65535;

  static Theirs* theirs(Matrix<T> matrix) { return reinterpret_cast<Theirs*>(matrix.data()); }
  static bool loops(const tools::Case& shape) { return shape.count <= 64; }
  static tools::Case on_identity(const tools::Case& shape) {
    return {.n = shape.n, .nrhs = shape.n, .count = shape.count, .identity = true};
  }

  template <tools::Recipe R>
  static tools::Operands<T> prepare(tools::Workload<R, T>& workload, const tools::Case& shape) {
    workload.prepare({.n = shape.n, .nrhs = shape.nrhs, .count = shape.count, .identity = shape.identity});
    return workload.operands();
  }

  template <tools::Recipe R, std::invocable Work>
  double time(const tools::Workload<R, T>& workload, bool applies, Work work) const {
    if (!applies) return std::numeric_limits<double>::infinity();
    return timer_.time_on(detail::concat("the vendor's ", R::Op::name, ", ", workload.shape().text()), workload, work);
  }

  template <tools::Recipe R, std::invocable<std::int64_t> Work>
  double time_loop(const tools::Workload<R, T>& workload, Work work) const {
    return time(workload, loops(workload.shape()), [&] {
      for (std::int64_t item = 0; item < workload.shape().count; ++item) work(item);
    });
  }

  template <tools::Recipe R>
  double substitutions(tools::Workload<R, T>& workload, const tools::Case& shape,
                       std::initializer_list<cublasOperation_t> passes) const {
    const tools::Operands<T> x = prepare(workload, shape);
    const tools::DeviceArray<T*> l = tools::pointers_to(x.l);
    const tools::DeviceArray<T*> b = tools::pointers_to(x.b);
    const auto n = static_cast<int>(shape.n);
    const auto nrhs = static_cast<int>(shape.nrhs);
    const double batched = time(workload, shape.count > 1, [&] {
      for (const cublasOperation_t pass : passes) {
        cublas_.trsm_batched<T>({CUBLAS_SIDE_LEFT, lower, pass, n, nrhs, n, n}, l.get(), b.get(),
                                static_cast<int>(shape.count));
      }
    });
    const T one = 1;
    const auto routine = detail::routine_for<T>(cublasStrsm, cublasDtrsm, cublasCtrsm, cublasZtrsm);
    return std::min(batched, time_loop(workload, [&](std::int64_t item) {
                      for (const cublasOperation_t pass : passes) {
                        detail::check_cublas(
                            routine(cublas_.handle(), CUBLAS_SIDE_LEFT, lower, pass, CUBLAS_DIAG_NON_UNIT, n, nrhs,
                                    reinterpret_cast<const Theirs*>(&one), theirs(x.l[item]), n, theirs(x.b[item]), n),
                            "trsm");
                      }
                    }));
  }

  const Timer& timer_;
  detail::Cublas cublas_{cudaStreamLegacy};
  detail::Cusolver cusolver_{cudaStreamLegacy};
  cusolverDnHandle_t handle_ = cusolver_.handle();
  tools::Workload<tools::PotrfRecipe, T> factoring_;
  tools::Workload<tools::TrsmRecipe, T> one_pass_;
  tools::Workload<tools::PotrsRecipe, T> two_passes_;
  tools::Workload<tools::PotriRecipe, T> inverting_;
};

}  // namespace batchol::bench
