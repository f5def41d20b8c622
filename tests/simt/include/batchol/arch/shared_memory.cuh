// Stands in for arch/shared_memory.cuh.
#pragma once

#include <cstddef>

#include <batchol/core/build.hpp>

#include "runner.hpp"

namespace batchol::detail::arch {

template <class T>
T* dynamic_shared() {
  return static_cast<T*>(simt::shared_memory());
}

/// Addresses count from the static storage that a kernel has asked about, which lies far from dynamic; else it is null.
inline std::byte* shared_origin = nullptr;

inline unsigned shared_address(const void* pointer) {
  const std::ptrdiff_t offset = static_cast<const std::byte*>(pointer) - dynamic_shared<std::byte>();
  const bool dynamic = offset >= 0 && offset < 1 << 20;
  shared_origin = dynamic ? nullptr : static_cast<std::byte*>(const_cast<void*>(pointer));
  return dynamic ? static_cast<unsigned>(offset) : 0;
}

template <class T>
T& shared_at(unsigned address) {
  return *reinterpret_cast<T*>((shared_origin != nullptr ? shared_origin : dynamic_shared<std::byte>()) +
                               static_cast<int>(address));
}

}  // namespace batchol::detail::arch
