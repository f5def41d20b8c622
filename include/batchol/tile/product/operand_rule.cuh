// What a product must know about its operands.
#pragma once

#include <batchol/base/callable.hpp>
#include <batchol/core/scalar.hpp>
#include <batchol/core/strided.hpp>
#include <batchol/numerics/divisor.hpp>
#include <batchol/tile/product/fragment.cuh>
#include <batchol/tile/warp.cuh>

namespace batchol::detail {

/// Both operands are parts of a factor, and are taken as they are.
struct FactorOperands {
  static constexpr bool conjugates = false;
  /// For the operand that has more blocks, and for the other. Rounding to nearest is the cheaper.
  static constexpr Split larger = Split::to_nearest;
  static constexpr Split smaller = Split::dithered;
  static constexpr bool beyond_tf32 = false;

  template <Scalar T>
  __device__ __forceinline__ T operator()(T x) const {
    return x;
  }

  template <Scalar T, int N>
  __device__ __forceinline__ void note_unknowns(const T (& /*x*/)[N]) {}
};

/// Whether a diagonal entry lies near the ends of the range, where products with it or its reciprocal need care.
template <Scalar T>
__device__ __forceinline__ bool is_extreme_diagonal(T entry) {
  constexpr auto limit = static_cast<Real<T>>(sizeof(Real<T>) == 4 ? 0x1p60 : 0x1p500);
  return largest_part(entry) < 1 / limit || largest_part(entry) > limit;
}

/// Whether any of `diagonal(0)` to `diagonal(n - 1)` is. The whole warp calls it.
template <Callable<int> Diagonal>
__device__ __forceinline__ bool has_extreme_diagonal(int n, Diagonal diagonal) {
  bool extreme = false;
#pragma unroll 4
  for (int k = lane_index(); k < n; k += warp_size) extreme |= is_extreme_diagonal(diagonal(k));
  return __ballot_sync(all_lanes, extreme) != 0;
}

/// The operands of a solve: unknowns, and any triangle or its conjugate.
///
/// TF32 numbers end 13 bits above the least `float`, so two of them cannot hold a number that is near underflow. Where
/// such numbers matter, `float` multiplies with plain FMA.
struct SolveOperands : ConjugateIf {
  static constexpr Split larger = Split::saturating;
  static constexpr Split smaller = Split::saturating;

  /// The whole warp calls it, for a triangle of order `n`. Each of its first `rows` lanes has a row of unknowns.
  template <Element E>
  __device__ __forceinline__ SolveOperands(ConjugateIf maybe_conj, Strided<E> triangle, int n, int rows)
      : ConjugateIf(maybe_conj), has_row_(lane_index() < rows) {
    if constexpr (sizeof(Real<std::remove_const_t<E>>) == sizeof(float)) {
      beyond_tf32 = has_extreme_diagonal(n, [&](int k) { return triangle.diagonal(k); });
    }
  }

  /// For an item that has been looked through already.
  __device__ __forceinline__ SolveOperands(ConjugateIf maybe_conj, bool extreme, int rows = 0)
      : ConjugateIf(maybe_conj), beyond_tf32(extreme), has_row_(lane_index() < rows) {}

  /// Of a vector, by its largest entry.
  __device__ __forceinline__ static bool is_near_underflow(float largest) { return largest > 0 && largest < 0x1p-100F; }

  /// The whole warp calls it, each lane with its next unknowns.
  template <Scalar T, int N>
  __device__ __forceinline__ void note_unknowns(const T (&x)[N]) {
    if constexpr (sizeof(Real<T>) == sizeof(float)) {
#pragma unroll
      for (const T unknown : x) largest_ = fmax(largest_, largest_part(unknown));
      beyond_tf32 |= __ballot_sync(all_lanes, has_row_ && is_near_underflow(largest_)) != 0;
    }
  }

  /// The same in all lanes of a warp.
  bool beyond_tf32 = false;

 private:
  bool has_row_;
  float largest_ = 0;
};

template <class Rule>
concept OperandRule = std::derived_from<Rule, FactorOperands> || std::derived_from<Rule, SolveOperands>;

}  // namespace batchol::detail
