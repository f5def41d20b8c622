// Several scalars that the host works on at once.
#pragma once

#include <concepts>
#include <cstring>

#include <batchol/core/scalar.hpp>

namespace batchol::detail {

/// Two of the 16-byte vectors that every 64-bit CPU has. The compiler's vector types keep them in registers at any
/// level of optimisation, which a loop over an array does not.
template <RealScalar R>
struct RealLanes {
  using Half [[gnu::vector_size(16)]] = R;
  static constexpr int count = 2 * sizeof(Half) / sizeof(R);

  static RealLanes all(R x) { return {x - Half{}, x - Half{}}; }

  R operator[](int lane) const {
    R x = 0;
    std::memcpy(&x, reinterpret_cast<const char*>(this) + lane * sizeof(R), sizeof(R));
    return x;
  }
  void set(int lane, R x) { std::memcpy(reinterpret_cast<char*>(this) + lane * sizeof(R), &x, sizeof(R)); }

  RealLanes operator+(const RealLanes& x) const { return {low + x.low, high + x.high}; }
  RealLanes operator-(const RealLanes& x) const { return {low - x.low, high - x.high}; }
  RealLanes operator*(const RealLanes& x) const { return {low * x.low, high * x.high}; }
  RealLanes operator/(const RealLanes& x) const { return {low / x.low, high / x.high}; }

  Half low, high;
};

/// `count` scalars, with the real parts apart from the imaginary ones. No lane's result depends on another lane.
template <Scalar T>
struct HostLanes {
  using Part = RealLanes<Real<T>>;
  static constexpr int count = Part::count;

  static HostLanes all(T x) {
    if constexpr (ComplexScalar<T>) {
      return {{Part::all(x.real()), Part::all(x.imag())}};
    } else {
      return {{Part::all(x)}};
    }
  }

  T operator[](int lane) const {
    if constexpr (ComplexScalar<T>) {
      return {parts[0][lane], parts[1][lane]};
    } else {
      return parts[0][lane];
    }
  }

  void set(int lane, T x) {
    parts[0].set(lane, real_part(x));
    if constexpr (ComplexScalar<T>) parts[1].set(lane, x.imag());
  }

  HostLanes operator+(const HostLanes& x) const {
    return each([&](int part) { return parts[part] + x.parts[part]; });
  }
  HostLanes operator-(const HostLanes& x) const {
    return each([&](int part) { return parts[part] - x.parts[part]; });
  }
  HostLanes operator/(const Part& x) const {
    return each([&](int part) { return parts[part] / x; });
  }

  [[nodiscard]] HostLanes conjugated() const {
    return each([&](int part) { return part == 0 ? parts[part] : Part{} - parts[part]; });
  }

  /// Its product with the conjugate of `x`.
  [[nodiscard]] HostLanes times_conjugate(const HostLanes& x) const {
    if constexpr (ComplexScalar<T>) {
      return {{parts[0] * x.parts[0] + parts[1] * x.parts[1], parts[1] * x.parts[0] - parts[0] * x.parts[1]}};
    } else {
      return {{parts[0] * x.parts[0]}};
    }
  }

  Part parts[ComplexScalar<T> ? 2 : 1];

 private:
  template <std::invocable<int> Make>
  static HostLanes each(Make make) {
    if constexpr (ComplexScalar<T>) {
      return {{make(0), make(1)}};
    } else {
      return {{make(0)}};
    }
  }
};

}  // namespace batchol::detail
