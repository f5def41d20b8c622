// Stands in for arch/shared_memory.cuh.
#pragma once

#include <cstddef>

#include "runner.hpp"

namespace batchol::detail::arch {

template <class T>
T* dynamic_shared() {
  return static_cast<T*>(simt::shared_memory());
}

inline unsigned shared_address(const void* pointer) {
  return static_cast<unsigned>(static_cast<const std::byte*>(pointer) - dynamic_shared<std::byte>());
}

template <class T>
T& shared_at(unsigned address) {
  return *reinterpret_cast<T*>(dynamic_shared<std::byte>() + static_cast<int>(address));
}

}  // namespace batchol::detail::arch
