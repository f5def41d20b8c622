// What a retry adds to a matrix's diagonal.
#pragma once

#include <batchol/core/scalar.hpp>

namespace batchol::detail {

template <RealScalar R>
struct Shift {
  R amount = 0;
  /// Whether the amount is a fraction of each entry.
  bool relative = false;

  __host__ __device__ R operator()(R entry) const { return cuda::std::fma(amount, relative ? entry : R{1}, entry); }
};

}  // namespace batchol::detail
