// The sum and the quotient that the host's kernels are made of.
#pragma once

#include <concepts>
#include <cstdint>
#include <type_traits>

#include <batchol/numerics/divisor.hpp>

namespace batchol::detail {

/// The sum of `term(k)` over k in [`begin`, `end`). Summing by halves keeps the error nearly flat in their number.
template <std::invocable<std::int64_t> Term>
std::invoke_result_t<Term, std::int64_t> pairwise_sum(std::int64_t begin, std::int64_t end, const Term& term) {
  if (end - begin > 16) {
    const std::int64_t middle = (begin + end) / 2;
    return pairwise_sum(begin, middle, term) + pairwise_sum(middle, end, term);
  }
  std::invoke_result_t<Term, std::int64_t> sum{};
  for (std::int64_t k = end - 1; k >= begin; --k) sum = sum + term(k);
  return sum;
}

/// Complex division squares the parts, so both numbers are first brought near 1.
template <Scalar T>
T quotient(T dividend, T divisor) {
  if constexpr (ComplexScalar<T>) {
    const auto exponent = [](T z) { return is_finite(z) && z != T(0) ? cuda::std::ilogb(largest_part(z)) : 0; };
    const auto scaled = [](T z, int by) { return T(cuda::std::ldexp(z.real(), by), cuda::std::ldexp(z.imag(), by)); };
    const int above = exponent(dividend);
    const int below = exponent(divisor);
    return scaled(scaled(dividend, -above) / scaled(divisor, -below), above - below);
  } else {
    return dividend / divisor;
  }
}

}  // namespace batchol::detail
