// A warp's QR factorization of a fit: rows are reflected into the triangle a few at a time, as in `potrf_update`.
#pragma once

#include <cstddef>
#include <cstdint>

#include <batchol/ops/least_squares/qr_factor.hpp>
#include <batchol/tile/factor/lane_update.cuh>

namespace batchol::detail {

/// The whole warp calls each method.
template <Scalar T>
class WarpQr {
  /// The rows that are reflected at once.
  static constexpr int depth = sizeof(T) <= 8 ? 16 : 8;
  using Transform = ColumnTransform<T, depth>;

 public:
  /// A multiple of 16.
  __host__ __device__ static std::size_t bytes(const LeastSquaresProblem<T>& problem) {
    return problem.w.rows() * sizeof(Transform) + round_up(QrFactor<T>::elements(problem) * sizeof(T), 16);
  }

  /// `memory`, shared or global, is aligned to 16 bytes, and holds all of the state.
  __device__ __forceinline__ WarpQr(const LeastSquaresProblem<T>& problem, std::int64_t item, void* memory)
      : transforms_(static_cast<Transform*>(memory)),
        r_(problem, item, reinterpret_cast<T*>(transforms_ + problem.w.rows())) {}

  /// Starts anew, with the item's rows [`begin`, `end`).
  __device__ __forceinline__ void factor(std::int64_t begin, std::int64_t end) const {
    __syncwarp();
    for (int col = lane_index(); col < r_.height(); col += warp_size) r_.start(col, begin, end);
    reflect(begin, end, [&](int col) { return r_.scaled_column(col); });
  }

  /// Takes in the triangle of other rows of the item, and spoils it.
  __device__ __forceinline__ void merge(const WarpQr& other) const {
    for (int col = lane_index(); col < r_.height(); col += warp_size) {
      r_.raise_exponent(col, other.r_.exponent(col));
      other.r_.raise_exponent(col, r_.exponent(col));
    }
    reflect(0, r_.width(), [&](int col) {
      return [&, col](std::int64_t row) { return row <= col ? other.r_(col, static_cast<int>(row)) : T(0); };
    });
  }

  __device__ __forceinline__ void finish() const { r_.finish(Lanes{lane_index()}); }

 private:
  struct Lanes {
    static constexpr int size = warp_size;
    int rank;

    __device__ __forceinline__ static T sum(T value) { return sum_in_lanes<warp_size>(value); }
    __device__ __forceinline__ static void synchronize() { __syncwarp(); }
  };

  /// `columns(col)` gives that column as a function of the row. A lane has the same columns in every method.
  template <Callable<int> Columns>
  __device__ __forceinline__ void reflect(std::int64_t begin, std::int64_t end, Columns columns) const {
    const int n = r_.width();
#pragma unroll 1
    for (std::int64_t first = begin; first < end; first += depth) {
#pragma unroll 1
      for (int top = 0; top < r_.height(); top += warp_size) {
        __syncwarp();
        const int rows = min(r_.height() - top, warp_size);
        const int own = top + min(lane_index(), rows - 1);
        UpdateRows<T, depth, warp_size> x([column = columns(own), first](int, int k) { return column(first + k); },
                                          rows, end - first, /*downdate=*/false);
#pragma unroll 2
        for (int k = 0; k < min(top, n) && lane_index() < rows; ++k) x.apply(r_(own, k), transforms_[k]);
        if (top >= n) continue;
        x.update([&](int, int k) -> T& { return r_(own, top + k); }, rows, min(n - top, warp_size),
                 [&](int k, const Transform& transform) { transforms_[top + k] = transform; });
      }
    }
  }

  Transform* transforms_;
  QrFactor<T> r_;
};

}  // namespace batchol::detail
