// Right-hand sides whose rows lie in the registers of a group of lanes, and substitution on them.
#pragma once

#include <batchol/base/callable.hpp>
#include <batchol/base/integer.hpp>
#include <batchol/base/standard.hpp>
#include <batchol/core/scalar.hpp>
#include <batchol/core/strided.hpp>
#include <batchol/tile/arithmetic.cuh>
#include <batchol/tile/warp.cuh>

namespace batchol::detail {

/// `Columns` vectors of `n` elements, at most `Order`; lane `i % Lanes` of a group holds their elements i. The whole
/// warp calls each method, each group for its own vectors and its own `n`.
///
/// An equation is divided by its diagonal entry only once it has no other unknown. To divide it beforehand would
/// shorten the chain from each unknown to the next, but could overflow where the solution does not.
template <Scalar T, int Lanes, int Order, int Columns>
class LaneColumns {
 public:
  __device__ __forceinline__ explicit LaneColumns(int n) : n_(n), last_(max(n - 1, 0)) {}

  /// Loads the first `columns` columns of `b`, which may be more than `Columns`, or none.
  template <Element E>
  __device__ __forceinline__ void load(Strided<E> b, std::int64_t columns, ConjugateIf maybe_conj) {
    for_each_element(b, columns, [&](T& held, const T& stored) { held = maybe_conj(stored); });
  }

  __device__ __forceinline__ void store(Strided<T> b, std::int64_t columns, ConjugateIf maybe_conj) {
    for_each_element(b, columns, [&](const T& held, T& stored) { stored = maybe_conj(held); });
  }

  /// Calls `visit(row, element)` for the lane's elements of the first vector.
  template <Callable<int, T> Visit>
  __device__ __forceinline__ void for_each(Visit visit) const {
#pragma unroll
    for (int slot = 0; slot < slots; ++slot) {
      if (row(slot) < n_) visit(row(slot), x_[slot][0]);
    }
  }

  /// Solves with the triangle `l(row, col)` if `forward`, and then with its adjoint if `backward`. Where its
  /// diagonal is known to be real, `Diagonal` may be `Real<T>`, which saves a quarter of the arithmetic.
  template <Scalar Diagonal = T, class Factor>
  __device__ __forceinline__ void solve(const Factor& l, bool forward, bool backward) {
    Divisor<Diagonal> diagonal[slots];
#pragma unroll
    for (int slot = 0; slot < slots; ++slot) {
      const T entry = l(min(row(slot), last_), min(row(slot), last_));
      if constexpr (RealScalar<Diagonal>) {
        diagonal[slot] = Divisor<Diagonal>::of(real_part(entry));
      } else {
        diagonal[slot] = Divisor<Diagonal>::of(entry);
      }
    }
    if (forward) substitute_forward(l, diagonal);
#pragma unroll
    for (Divisor<Diagonal>& entry : diagonal) entry = entry.conjugated();
    if (backward) substitute_backward(l, diagonal);
  }

 private:
  static constexpr int slots = ceil_div(Order, Lanes);
  /// The steps whose coefficients are loaded together. More would cost a small batch more in cold code than they save.
  static constexpr int unrolled = Order % 8 == 0 ? 8 : 4;

  __device__ __forceinline__ static int row(int slot) { return slot * Lanes + lane_index() % Lanes; }

  template <class Factor, Scalar Diagonal>
  __device__ __forceinline__ void substitute_forward(const Factor& l, const Divisor<Diagonal> (&diagonal)[slots]) {
#pragma unroll
    for (int from = 0; from < slots; ++from) {
#pragma unroll unrolled
      for (int k = from * Lanes; k < min((from + 1) * Lanes, Order); ++k) {
        eliminate(
            from, k, diagonal[from], from, slots, [&](int slot) { return k < row(slot) && row(slot) < n_; },
            [&](int slot) { return conjugate(T(l(row(slot), k))); });
      }
    }
    divide(diagonal);
  }

  template <class Factor, Scalar Diagonal>
  __device__ __forceinline__ void substitute_backward(const Factor& l, const Divisor<Diagonal> (&diagonal)[slots]) {
#pragma unroll
    for (int from = slots - 1; from >= 0; --from) {
#pragma unroll unrolled
      for (int k = min((from + 1) * Lanes, Order) - 1; k >= from * Lanes; --k) {
        eliminate(
            from, k, diagonal[from], 0, from + 1, [&](int slot) { return row(slot) < k && k < n_; },
            [&](int slot) { return T(l(k, row(slot))); });
      }
    }
    divide(diagonal);
  }

  template <Scalar Diagonal>
  __device__ __forceinline__ void divide(const Divisor<Diagonal> (&diagonal)[slots]) {
#pragma unroll
    for (int e = 0; e < slots * Columns; ++e) {
      x_[e / Columns][e % Columns] = diagonal[e / Columns].divide(x_[e / Columns][e % Columns]);
    }
  }

  /// Takes the unknown `k`, of slot `from`, out of the equations that are still `open` in the slots [`begin`, `end`).
  template <Scalar Diagonal, class Open, class Coefficient>
  __device__ __forceinline__ void eliminate(int from, int k, Divisor<Diagonal> diagonal, int begin, int end, Open open,
                                            Coefficient coefficient) {
    T known[Columns];
#pragma unroll
    for (int col = 0; col < Columns; ++col) known[col] = broadcast<Lanes>(diagonal.divide(x_[from][col]), k);
#pragma unroll
    for (int slot = 0; slot < slots; ++slot) {
      if (slot < begin || slot >= end) continue;
      const T factor = open(slot) ? coefficient(slot) : T(0);
#pragma unroll
      for (int col = 0; col < Columns; ++col) {
        const T updated = minus_product(x_[slot][col], known[col], factor);
        if (open(slot)) x_[slot][col] = updated;
      }
    }
  }

  template <Element E, Callable<T&, E&> Visit>
  __device__ __forceinline__ void for_each_element(Strided<E> b, std::int64_t columns, Visit visit) {
#pragma unroll
    for (int e = 0; e < slots * Columns; ++e) {
      const int slot = e % slots;
      const int col = e / slots;
      if (row(slot) < n_ && col < columns) visit(x_[slot][col], b(row(slot), col));
    }
  }

  T x_[slots][Columns] = {};
  int n_, last_;
};

/// Each group of lanes solves the first column of its `b`, in place.
template <int Lanes, int Order, Scalar T, class Factor>
__device__ __forceinline__ void solve_column(const Factor& l, int n, Strided<T> b, bool forward, bool backward) {
  LaneColumns<T, Lanes, Order, 1> x(n);
  x.load(b, 1, {false});
  x.solve(l, forward, backward);
  x.store(b, 1, {false});
}

}  // namespace batchol::detail
