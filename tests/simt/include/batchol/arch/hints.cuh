// Stands in for arch/hints.cuh.
#pragma once

#include <concepts>

#include <batchol/base/build.hpp>

namespace batchol::detail::arch {

template <std::integral Integer>
Integer keep(Integer value) {
  return value;
}

template <class T>
T* in_global(T* pointer) {
  return pointer;
}

inline void prefetch(const void* /*pointer*/) {}

}  // namespace batchol::detail::arch
