// The random vectors with which a fit estimates its own condition.
#pragma once

#include <batchol/core/scalar.hpp>

namespace batchol::detail {

/// A number in [-1, 1) that looks random, and is the same in every item. Mere signs would often be orthogonal to the
/// difference of two columns.
template <RealScalar R>
__host__ __device__ R probe_element(int probe, int row) {
  unsigned bits = (static_cast<unsigned>(row) * 4 + probe + 1) * 0x9e3779b9U;
  bits = (bits ^ bits >> 15) * 0x85ebca6bU;
  return static_cast<R>(static_cast<int>(bits ^ bits >> 13)) * R{0x1p-31F};
}

}  // namespace batchol::detail
