// Solves by cuBLAS's trsmBatched, on the caller's memory, through pointer arrays in scratch.
//
// cuBLAS multiplies by reciprocals, which overflow near the ends of the range. An item with such a diagonal entry is
// therefore left to `Tiled`, and cuBLAS is pointed at a stand-in for its right-hand sides.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>

#include <batchol/core/pointer.hpp>
#include <batchol/numerics/divisor.hpp>
#include <batchol/ops/common/fits.cuh>
#include <batchol/ops/trsm/spec.hpp>
#include <batchol/ops/trsm/tiled.cuh>
#include <batchol/runtime/cublas.hpp>
#include <batchol/runtime/launch_items.cuh>
#include <batchol/runtime/range.hpp>
#include <batchol/tile/warp.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <Scalar T>
struct VendorLists {
  const T** factors;
  T** rhs;
  /// As an `info`: 0 for the items that cuBLAS is spared.
  int* taken;
  T* stand_in;
};

/// Each warp lists an item.
template <Scalar T>
__global__ void list_items(SolveProblem<T> problem, VendorLists<T> lists) {
  const std::int64_t item = std::int64_t{blockIdx.x} * warp_count() + warp_index();
  if (item >= problem.count()) return;
  const Strided<const T> l = problem.triangle(item);
  const bool extreme = has_extreme_diagonal(static_cast<int>(problem.l.rows()), [&](int k) { return l.diagonal(k); });
  if (lane_index() != 0) return;
  lists.factors[item] = l.data;
  lists.rhs[item] = extreme ? lists.stand_in : problem.b[item].data();
  lists.taken[item] = extreme ? 0 : 1;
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
    return fixed_bytes(problem) + listed_bytes * chunk(problem);
  }

  static void launch(const SolveProblem<T>& problem, const Device& device, std::span<std::byte> scratch) {
    const detail::ProfilerRange range(label<Op, Vendor>);
    const detail::Cublas cublas(problem.stream);
    auto* const stand_in = detail::aligned_in<std::byte, alignment>(scratch.data());
    auto* const factors = reinterpret_cast<const T**>(stand_in + fixed_bytes(problem) - alignment);
    auto* const rhs = const_cast<T**>(factors + chunk(problem));
    const detail::VendorLists<T> lists = {factors, rhs, reinterpret_cast<int*>(rhs + chunk(problem)),
                                          reinterpret_cast<T*>(stand_in)};
    for (std::int64_t first = 0; first < problem.count(); first += chunk(problem)) {
      const auto count = static_cast<int>(std::min(chunk(problem), problem.count() - first));
      SolveProblem<T> part = problem.slice(first, count);
      batchol::launch<detail::list_items<T>>(
          label<Op, Vendor>, detail::grid_for(std::int64_t{count} * detail::warp_size, problem.stream), part, lists);
      if (problem.forward) cublas.trsm_batched(call(problem, false), factors, rhs, count);
      if (problem.backward) cublas.trsm_batched(call(problem, true), factors, rhs, count);
      part.info = lists.taken;
      Kernel<Op, Tiled<1, 32>, T>::launch(part, device, {});
    }
  }

 private:
  /// cuBLAS spreads items and right-hand sides over a grid's short dimensions.
  static constexpr std::int64_t largest_count = 65535;

  static constexpr std::size_t alignment = 16;
  static constexpr std::size_t listed_bytes = 2 * sizeof(T*) + sizeof(int);

  /// For the stand-in, and to align it.
  static std::size_t fixed_bytes(const SolveProblem<T>& problem) {
    const std::size_t item = sizeof(T) * detail::BatchAccess::geometry(problem.b).item_span();
    return alignment + detail::round_up(item, alignment);
  }

  static std::int64_t chunk(const SolveProblem<T>& problem) {
    return detail::items_within(problem.scratch_budget, fixed_bytes(problem), listed_bytes,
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
            .b_ld = static_cast<int>(b.ld),
            .diagonal = problem.unit_diagonal ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT};
  }
};

}  // namespace batchol
