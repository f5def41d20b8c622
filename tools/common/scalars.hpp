// The four scalars, by name.
#pragma once

#include <stdexcept>
#include <string_view>

#include <batchol/base/text.hpp>
#include <batchol/core/scalar.hpp>

namespace batchol::tools {

using Complex32 = cuda::std::complex<float>;
using Complex64 = cuda::std::complex<double>;

inline constexpr std::string_view all_scalar_names = "f32,f64,c32,c64";

/// Calls `visit(T{})` for the scalar of that name.
template <class Visit>
auto with_scalar(std::string_view name, Visit visit) {
  if (name == scalar_name<float>) return visit(float{});
  if (name == scalar_name<double>) return visit(double{});
  if (name == scalar_name<Complex32>) return visit(Complex32{});
  if (name == scalar_name<Complex64>) return visit(Complex64{});
  throw std::invalid_argument(detail::concat("the scalar is \"", name, "\"; expected one of ", all_scalar_names));
}

}  // namespace batchol::tools
