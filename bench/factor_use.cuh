// Updates, pivoting, gradients and least squares in large batches, each beside what a user would do without it.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include <batchol/runtime/cublas.hpp>

#include "comparison.hpp"
#include "floor.cuh"
#include "ops/recipes.cuh"
#include "timer.cuh"
#include "timing/cusolver_peer.hpp"

namespace batchol::bench {

template <Scalar T>
class FactorUseBench {
 public:
  FactorUseBench(const Timer& timer, std::vector<Comparison>& rows) : timer_(timer), rows_(rows) {}

  void measure(std::int64_t n) const {
    const std::int64_t count =
        std::min<std::int64_t>((std::int64_t{1} << 28) / std::int64_t{sizeof(T)} / n / n, 50'000);
    updates({.n = n, .nrhs = 1, .count = count});
    pivoting({.n = n, .count = count});
    gradient({.n = n, .count = count});
    if (n <= 128) least_squares({.n = n, .nrhs = 1, .count = count, .m = 200}, "least_squares");
  }

  /// Few tall fits, a million tiny ones, and one large update.
  void measure_extremes() const {
    least_squares({.n = 32, .nrhs = 1, .count = 1, .m = 1'000'000}, "least_squares (tall)");
    least_squares({.n = 128, .nrhs = 1, .count = 8, .m = 20'000}, "least_squares (tall)");

    tools::Workload<tools::LeastSquaresRecipe, T> tiny;
    tiny.prepare({.n = 3, .nrhs = 1, .count = 1'000'000, .m = 16});
    add("least_squares (tiny)", tiny, "one read", timer_.time_read(sizeof(T) * 16 * (3 + 1) * tiny.shape().count));

    tools::Workload<tools::PotrfRecipe, T> again;
    again.prepare({.n = 2048});
    tools::Workload<tools::PotrfUpdateRecipe, T> update;
    update.prepare({.n = 2048, .nrhs = 64});
    add("potrf_update (large)", update, "cuSOLVER's potrf", timer_.time_call(again, Vendor::name));
  }

  void least_squares(const tools::Case& shape, std::string_view subject) const {
    tools::Workload<tools::LeastSquaresRecipe, T> workload;
    workload.prepare(shape);
    const tools::Operands<T> x = workload.operands();
    add(subject, workload, "2 GEMM + posv", time_unchecked(workload, [&] {
          multiply_adjoint(x.x, x.x, x.a);
          multiply_adjoint(x.x, x.b, x.w);
          posv(x.a, x.w, x.info);
        }));
  }

 private:
  using Theirs = detail::VendorScalar<T>;

  void updates(tools::Case shape) const {
    tools::Workload<tools::PotrfUpdateRecipe, T> workload;
    workload.prepare(shape);
    add("potrf_update 1", workload, "touching the triangle",
        time_unchecked(workload, [&] { touch(workload.operands().l); }));
    if (shape.n > 64) return;

    shape.nrhs = shape.n;
    workload.prepare(shape);
    tools::Workload<tools::TrsmRecipe, T> stacks;
    stacks.prepare({.n = shape.n, .nrhs = shape.n, .count = shape.count, .m = 2 * shape.n});
    const tools::DeviceArray<T*> items = tools::pointers_to(stacks.operands().b);
    const tools::DeviceArray<T*> taus = tools::pointers_to(stacks.operands().l);
    const auto n = static_cast<int>(shape.n);
    const auto qr =
        detail::routine_for<T>(cublasSgeqrfBatched, cublasDgeqrfBatched, cublasCgeqrfBatched, cublasZgeqrfBatched);
    add("potrf_update n", workload, "geqrfBatched of the stack", time_unchecked(stacks, [&] {
          int status = 0;
          detail::check_cublas(qr(cublas_.handle(), 2 * n, n, reinterpret_cast<Theirs* const*>(items.get()), 2 * n,
                                  reinterpret_cast<Theirs* const*>(taus.get()), &status, static_cast<int>(shape.count)),
                               "geqrfBatched");
        }));
  }

  void pivoting(const tools::Case& shape) const {
    tools::Workload<tools::PotrfRecipe, T> plain;
    plain.prepare(shape);
    tools::Workload<tools::PstrfRecipe, T> workload;
    workload.prepare(shape);
    add("pstrf", workload, "potrf", timer_.time_call(plain));
    Comparison row = rows_.back();
    row.subject = "pstrf to rank n/8";
    row.against = "full rank";
    row.against_microseconds = row.microseconds;
    const tools::Operands<T> x = workload.operands();
    row.microseconds = timer_.time(
        "pstrf with max_rank, " + shape.text(), [&] { workload.restore(); },
        [&] { pstrf(x.a, x.pivots, x.rank, {.max_rank = shape.n / 8}); },
        [&] {
          int rank = 0;
          tools::check_cuda(cudaMemcpy(&rank, x.rank, sizeof(int), cudaMemcpyDeviceToHost), "fetching a rank");
          return rank == shape.n / 8;
        });
    rows_.push_back(row);
  }

  /// The yardstick leaves out the passes that take the triangle and the Hermitian part.
  void gradient(const tools::Case& shape) const {
    tools::Workload<tools::PotrfBackwardRecipe, T> workload;
    workload.prepare(shape);
    const tools::Operands<T> x = workload.operands();
    const tools::DeviceArray<T*> l = tools::pointers_to(x.l);
    const tools::DeviceArray<T*> w = tools::pointers_to(x.w);
    const auto n = static_cast<int>(shape.n);
    add("potrf_backward", workload, "GEMM + 2 trsmBatched", time_unchecked(workload, [&] {
          multiply_adjoint(x.l, x.x, x.w);
          cublas_.trsm_batched<T>({CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_C, n, n, n, n}, l.get(), w.get(),
                                  static_cast<int>(shape.count));
          cublas_.trsm_batched<T>({CUBLAS_SIDE_RIGHT, CUBLAS_FILL_MODE_LOWER, CUBLAS_OP_N, n, n, n, n}, l.get(),
                                  w.get(), static_cast<int>(shape.count));
        }));
  }

  /// c = a^H b, for packed column-major items.
  void multiply_adjoint(const Batch<T>& a, const Batch<T>& b, const Batch<T>& c) const {
    const T one = 1;
    const T zero = 0;
    const auto gemm = detail::routine_for<T>(cublasSgemmStridedBatched, cublasDgemmStridedBatched,
                                             cublasCgemmStridedBatched, cublasZgemmStridedBatched);
    const auto data = [](const Batch<T>& batch) { return reinterpret_cast<Theirs*>(batch[0].data()); };
    const auto depth = static_cast<int>(a.rows());
    const auto rows = static_cast<int>(c.rows());
    detail::check_cublas(
        gemm(cublas_.handle(), CUBLAS_OP_C, CUBLAS_OP_N, rows, static_cast<int>(c.cols()), depth,
             reinterpret_cast<const Theirs*>(&one), data(a), depth, a.stride(), data(b), depth, b.stride(),
             reinterpret_cast<const Theirs*>(&zero), data(c), rows, c.stride(), static_cast<int>(c.count())),
        "GEMM");
  }

  template <tools::Recipe R, std::invocable Work>
  double time_unchecked(const tools::Workload<R, T>& workload, Work work) const {
    return timer_.time("a yardstick", [&] { workload.restore(); }, work, [] { return true; });
  }

  template <tools::Recipe R>
  void add(std::string_view subject, const tools::Workload<R, T>& workload, std::string_view against,
           double against_microseconds) const {
    const tools::Case& shape = workload.shape();
    rows_.push_back({subject, against, scalar_name<T>, shape.n, shape.nrhs, shape.count, workload.choice(),
                     timer_.time_call(workload), against_microseconds});
  }

  const Timer& timer_;
  std::vector<Comparison>& rows_;
  detail::Cublas cublas_{cudaStreamLegacy};
};

}  // namespace batchol::bench
