// potrf_residual as a reduction.
#pragma once

#include <cmath>
#include <cstdint>

#include <batchol/core/real_output.hpp>
#include <batchol/numerics/compensated.hpp>
#include <batchol/numerics/triangle_order.hpp>
#include <batchol/ops/reduce/spec.hpp>

namespace batchol::detail {

/// The Frobenius norms of a residual and of a matrix. They add as lengths do, so that no square overflows.
struct Norms {
  double residual = 0;
  double matrix = 0;

  /// Unlike `hypot` alone, this keeps a NaN beside an infinity.
  __host__ __device__ friend Norms operator+(Norms x, Norms y) {
    const bool finite = is_finite(x.residual + y.residual);
    return {finite ? std::hypot(x.residual, y.residual) : x.residual + y.residual, std::hypot(x.matrix, y.matrix)};
  }
};

template <Scalar T>
struct ResidualJob : SumOfEachItem<Norms> {
  Batch<const T> a, l;
  RealOutput<Real<T>> out;

  __host__ __device__ std::int64_t segments() const { return l.count(); }
  __host__ __device__ std::int64_t length(std::int64_t item) const { return triangle_size(order(item)); }
  [[nodiscard]] std::int64_t longest() const { return triangle_size(l.rows()); }

  __host__ __device__ Norms term(std::int64_t item, std::int64_t index) const {
    const auto [i, j] = lower_element(order(item), index, l.layout() == Layout::col_major);
    const Matrix<const T> factor = l[item];
    const T entry = i == j ? T(real_part(a[item](i, j))) : a[item](i, j);
    CompensatedSum real = {-cuda::std::real(entry)};
    CompensatedSum imag = {-cuda::std::imag(entry)};
    for (std::int64_t k = 0; k <= j; ++k) {
      const T x = factor(i, k);
      const T y = factor(j, k);
      real.add(real_part(x), real_part(y));
      if constexpr (ComplexScalar<T>) {
        real.add(x.imag(), y.imag());
        imag.add(x.imag(), y.real());
        imag.add(-x.real(), y.imag());
      }
    }
    const Norms once =
        Norms{std::fabs(real.value()), cuda::std::real(entry)} + Norms{std::fabs(imag.value()), cuda::std::imag(entry)};
    return i == j ? once : once + once;
  }

  __host__ __device__ void finish(std::int64_t item, Norms norms) const {
    if (order(item) < 0) return out.set(item, quiet_nan);
    out.set(item, norms.residual == 0 ? 0 : norms.residual / norms.matrix / unit_roundoff<T>);
  }

 private:
  __host__ __device__ int order(std::int64_t item) const { return a.order(item) < 0 ? -1 : l.order(item); }
};

}  // namespace batchol::detail
