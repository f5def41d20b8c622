// The four scalar types, and the foreign types that stand for them.
#pragma once

#include <cuda/std/cmath>
#include <cuda/std/complex>
#include <cuda/std/limits>

#include <batchol/base/standard.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {

/// `float` or `double`.
template <class T>
concept RealScalar = std::same_as<T, float> || std::same_as<T, double>;

/// `cuda::std::complex` of `float` or `double`.
template <class T>
concept ComplexScalar = std::same_as<T, cuda::std::complex<float>> || std::same_as<T, cuda::std::complex<double>>;

/// A type that batchol computes in.
template <class T>
concept Scalar = RealScalar<T> || ComplexScalar<T>;

/// The element of a view: a scalar, `const` if the view is read-only.
template <class T>
concept Element = Scalar<std::remove_const_t<T>>;

namespace detail {

/// Matches `std::complex` and `thrust::complex` without including either.
template <class T>
concept ComplexLike = RealScalar<typename T::value_type> && sizeof(T) == 2 * sizeof(typename T::value_type) &&
                      requires(const T z) { z.real() + z.imag(); };

template <class T>
struct ScalarFor {};
template <RealScalar T>
struct ScalarFor<T> : std::type_identity<T> {};
template <ComplexLike T>
struct ScalarFor<T> : std::type_identity<cuda::std::complex<typename T::value_type>> {};
template <>
struct ScalarFor<float2> : std::type_identity<cuda::std::complex<float>> {};
template <>
struct ScalarFor<double2> : std::type_identity<cuda::std::complex<double>> {};

/// The element that has the same bytes and constness as the caller's `T`.
template <class T>
using ElementFor = std::conditional_t<std::is_const_v<T>, const typename ScalarFor<std::remove_const_t<T>>::type,
                                      typename ScalarFor<std::remove_const_t<T>>::type>;

template <class T>
struct RealOf : std::type_identity<T> {};
template <class T>
struct RealOf<cuda::std::complex<T>> : std::type_identity<T> {};

template <RealScalar T>
__host__ __device__ constexpr T real_part(T x) {
  return x;
}

template <RealScalar T>
__host__ __device__ constexpr T real_part(cuda::std::complex<T> z) {
  return z.real();
}

template <Scalar T>
__host__ __device__ constexpr T conjugate(T x) {
  if constexpr (ComplexScalar<T>) {
    return {x.real(), -x.imag()};
  } else {
    return x;
  }
}

template <Scalar T>
__host__ __device__ bool is_finite(T x) {
  return cuda::std::isfinite(cuda::std::real(x)) && cuda::std::isfinite(cuda::std::imag(x));
}

inline constexpr double quiet_nan = cuda::std::numeric_limits<double>::quiet_NaN();

/// A conjugation that is decided at run time.
struct ConjugateIf {
  bool conjugates;

  template <Scalar T>
  __host__ __device__ constexpr T operator()(T x) const {
    return conjugates ? conjugate(x) : x;
  }
};

}  // namespace detail

/// The type of a scalar's real part.
template <Scalar T>
using Real = typename detail::RealOf<T>::type;

namespace detail {

/// The argument that stands for `T`.
template <Scalar T, class Value>
__host__ __device__ constexpr Value for_scalar(Value f32, Value f64, Value c32, Value c64) {
  if (RealScalar<T>) return sizeof(T) == 4 ? f32 : f64;
  return sizeof(T) == 8 ? c32 : c64;
}

/// |x|, with no square that could overflow or underflow. It is exact if x is real.
template <Scalar T>
__host__ __device__ Real<T> magnitude(T x) {
  if constexpr (ComplexScalar<T>) {
    if (x.imag() != 0) [[unlikely]] {
      return cuda::std::hypot(x.real(), x.imag());
    }
  }
  return cuda::std::fabs(real_part(x));
}

/// `T` in double precision.
template <Scalar T>
using InDouble = std::conditional_t<RealScalar<T>, double, cuda::std::complex<double>>;

/// Half the machine epsilon.
template <Scalar T>
inline constexpr double unit_roundoff = cuda::std::numeric_limits<Real<T>>::epsilon() / 2;

/// |x| in `double`, for a logarithm.
template <Scalar T>
__host__ __device__ double wide_magnitude(T x) {
  return magnitude(InDouble<T>(x));
}

/// The elements in 16 bytes, the most that a thread loads at once.
template <Scalar T>
inline constexpr int widest_load = 16 / sizeof(T);

}  // namespace detail

#ifndef __CUDACC_RTC__
/// How tables and traces name a scalar.
template <Scalar T>
inline constexpr std::string_view scalar_name = detail::for_scalar<T>("f32", "f64", "c32", "c64");
#endif

}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
