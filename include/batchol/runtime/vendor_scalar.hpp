// How NVIDIA's libraries spell a scalar, and a routine for it.
#pragma once

#include <tuple>

#include <cuComplex.h>

#include <batchol/core/scalar.hpp>

namespace batchol::detail {

template <Scalar T>
using VendorScalar =
    std::tuple_element_t<for_scalar<T>(0, 1, 2, 3), std::tuple<float, double, cuComplex, cuDoubleComplex>>;

/// The one of a routine's S, D, C and Z forms that takes `T`.
template <Scalar T, class S, class D, class C, class Z>
constexpr auto* routine_for(S* s, D* d, C* c, Z* z) {
  return std::get<for_scalar<T>(0, 1, 2, 3)>(std::tuple(s, d, c, z));
}

}  // namespace batchol::detail
