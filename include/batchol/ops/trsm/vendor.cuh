// Solves by cuBLAS's trsmBatched, on the caller's memory, through pointer arrays in scratch.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include <batchol/core/pointer.hpp>
#include <batchol/ops/common/fits.cuh>
#include <batchol/ops/trsm/spec.hpp>
#include <batchol/runtime/cublas.hpp>
#include <batchol/runtime/launch_items.cuh>
#include <batchol/runtime/range.hpp>
#include <batchol/tile/warp.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <Scalar T>
__global__ void list_items(SolveProblem<T> problem, const T** factors, T** rhs) {
  for_each_in_grid(problem.count(), [&](std::int64_t item) {
    factors[item] = problem.factor(item).data();
    rhs[item] = problem.b[item].data();
  });
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <detail::SolveOperation Op, Scalar T>
struct Kernel<Op, Vendor, T> {
  static Verdict can_run(const SolveProblem<T>& problem, const Device& device) {
    constexpr int most = std::numeric_limits<int>::max();
    if (problem.info != nullptr) return Verdict::no("it cannot pass over failed items");
    if (detail::is_mixed(problem.l) || detail::is_mixed(problem.b)) return Verdict::no("it does not take mixed sizes");
    if (problem.l.step() != 1 || problem.b.step() != 1) return Verdict::no("it does not take interleaved items");
    if (problem.b.cols() > largest_count) return Verdict::no("its most right-hand sides are", largest_count);
    if (detail::BatchAccess::geometry(problem.l).item_span() > most || problem.l.ld() > most ||
        detail::BatchAccess::geometry(problem.b).item_span() > most || problem.b.ld() > most) {
      return Verdict::no("the most elements that an item may span are", most);
    }
    for (const bool backward : {false, true}) {
      const bool runs = backward ? problem.backward : problem.forward;
      if (runs && conjugates(problem, backward) && !transposes(problem, backward)) {
        return Verdict::no("in these layouts it would have to conjugate without transposing");
      }
    }
    return detail::fits_vendor_call<detail::list_items<T>>(device, problem.stream);
  }

  static std::size_t scratch_bytes(const SolveProblem<T>& problem, const Device& /*device*/) {
    return sizeof(T*) * (2 * chunk(problem) + 1);
  }

  static void launch(const SolveProblem<T>& problem, const Device& /*device*/, std::span<std::byte> scratch) {
    const detail::ProfilerRange range(label<Op, Vendor>);
    const detail::Cublas cublas(problem.stream);
    auto* const factors = detail::aligned_in<const T*>(scratch.data());
    auto* const rhs = detail::aligned_in<T*>(scratch.data()) + chunk(problem);
    for (std::int64_t first = 0; first < problem.count(); first += chunk(problem)) {
      const auto count = static_cast<int>(std::min(chunk(problem), problem.count() - first));
      batchol::launch<detail::list_items<T>>(label<Op, Vendor>, detail::grid_for(count, problem.stream),
                                             problem.slice(first, count), factors, rhs);
      if (problem.forward) cublas.trsm_batched(call(problem, false), factors, rhs, count);
      if (problem.backward) cublas.trsm_batched(call(problem, true), factors, rhs, count);
    }
  }

 private:
  /// cuBLAS spreads items and right-hand sides over a grid's short dimensions.
  static constexpr std::int64_t largest_count = 65535;

  static std::int64_t chunk(const SolveProblem<T>& problem) {
    return detail::items_within(problem.scratch_budget, sizeof(T*), 2 * sizeof(T*),
                                std::min(problem.count(), largest_count));
  }

  /// Row-major memory is the transpose to cuBLAS; for `b` that moves the factor, transposed, to the other side.
  static bool transposes(const SolveProblem<T>& problem, bool backward) {
    return backward != (problem.l.layout() != problem.b.layout());
  }
  static bool conjugates(const SolveProblem<T>& problem, bool backward) {
    return ComplexScalar<T> && backward != problem.conjugate;
  }

  static detail::TrsmCall call(const SolveProblem<T>& problem, bool backward) {
    const detail::Geometry& b = detail::BatchAccess::geometry(problem.b);
    const cublasOperation_t transposing = conjugates(problem, backward) ? CUBLAS_OP_C : CUBLAS_OP_T;
    return {.side = b.layout == Layout::col_major ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT,
            .uplo = problem.l.layout() == Layout::col_major ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER,
            .operation = transposes(problem, backward) ? transposing : CUBLAS_OP_N,
            .rows = static_cast<int>(b.line_length()),
            .cols = static_cast<int>(b.lines()),
            .l_ld = static_cast<int>(problem.l.ld()),
            .b_ld = static_cast<int>(b.ld)};
  }
};

}  // namespace batchol
