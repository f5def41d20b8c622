// Arithmetic in about twice a scalar's precision: `double` for `float`, and pairs of `double`s for `double`.
#pragma once

#include <batchol/base/standard.hpp>
#include <batchol/core/scalar.hpp>
#include <batchol/numerics/compensated.hpp>
#include <batchol/tile/arithmetic.cuh>

namespace batchol::detail {

/// The sum of two `double`s, of which `low` is below the last place of `high`.
struct alignas(16) DoubleDouble {
  double high = 0, low = 0;

  __device__ __forceinline__ explicit operator double() const { return high; }
  __device__ __forceinline__ DoubleDouble operator-() const { return {-high, -low}; }

  __device__ __forceinline__ friend DoubleDouble fma(DoubleDouble a, DoubleDouble b, DoubleDouble c) {
    using cuda::std::fma;
    CompensatedSum total = {c.high, fma(a.high, b.low, fma(a.low, b.high, c.low))};
    total.add(a.high, b.high);
    const double high = total.value();
    return {high, total.error - (high - total.sum)};
  }
};

template <Scalar T>
class Extended {
 public:
  /// A value's first 53 bits.
  using Leading = InDouble<T>;

  Extended() = default;

  __device__ __forceinline__ explicit Extended(Leading value) {
    real() = Part{real_part(value)};
    if constexpr (ComplexScalar<T>) imag() = Part{value.imag()};
  }

  __device__ __forceinline__ Leading leading() const {
    if constexpr (ComplexScalar<T>) {
      return {static_cast<double>(parts_[0]), static_cast<double>(parts_[1])};
    } else {
      return static_cast<double>(parts_[0]);
    }
  }
  __device__ __forceinline__ T rounded() const { return static_cast<T>(leading()); }

  __device__ __forceinline__ friend Extended conjugate(Extended x) {
    if constexpr (ComplexScalar<T>) x.imag() = -x.imag();
    return x;
  }

  __device__ __forceinline__ friend Extended operator-(Extended x) {
    for (Part& part : x.parts_) part = -part;
    return x;
  }

  /// a b + c.
  __device__ __forceinline__ friend Extended multiply_add(Extended a, Extended b, Extended c) {
    c.real() = fma(a.real(), b.real(), c.real());
    if constexpr (ComplexScalar<T>) {
      c.real() = fma(-a.imag(), b.imag(), c.real());
      c.imag() = fma(a.real(), b.imag(), fma(a.imag(), b.real(), c.imag()));
    }
    return c;
  }

  __device__ __forceinline__ friend Extended operator+(Extended a, Extended b) {
    for (int k = 0; k < part_count; ++k) a.parts_[k] = fma(b.parts_[k], Part{1}, a.parts_[k]);
    return a;
  }

  __device__ __forceinline__ friend Extended operator/(Extended x, T divisor) {
    const auto by = Divisor<Leading>::of(divisor);
    const Extended quotient(by.divide(x.leading()));
    return quotient + Extended(by.divide(multiply_add(-quotient, Extended(divisor), x).leading()));
  }

  /// One over the square root of the real part. It is NaN unless that is positive and finite.
  __device__ __forceinline__ Extended inverse_root() const {
    const double estimate = take_root(static_cast<double>(parts_[0])).inverse_root;
    Extended result(estimate);
    if constexpr (std::same_as<Part, DoubleDouble>) {
      const Part error = fma(fma(-parts_[0], Part{estimate}, Part{}), Part{estimate}, Part{1});
      result.real().low = 0.5 * estimate * error.high;
    }
    return result;
  }

  /// This value times the real part of `factor`.
  __device__ __forceinline__ Extended times_real(Extended factor) const {
    Extended result = *this;
    for (Part& part : result.parts_) part = fma(part, factor.real(), Part{});
    return result;
  }

 private:
  using Part = std::conditional_t<std::same_as<Real<T>, float>, double, DoubleDouble>;
  static constexpr int part_count = ComplexScalar<T> ? 2 : 1;

  __device__ __forceinline__ Part& real() { return parts_[0]; }
  __device__ __forceinline__ Part& imag() { return parts_[1]; }

  Part parts_[part_count] = {};
};

}  // namespace batchol::detail
