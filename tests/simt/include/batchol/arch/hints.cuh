// Stands in for arch/hints.cuh.
#pragma once

#include <concepts>

#include <batchol/core/scalar.hpp>

namespace batchol::detail::arch {

template <std::integral I>
I keep(I value) {
  return value;
}

template <Scalar T>
void store_global(T* global, T value) {
  *global = value;
}

}  // namespace batchol::detail::arch
