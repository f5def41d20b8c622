// Stands in for arch/shared_memory.cuh.
#pragma once

#include <cstddef>
#include <cstdlib>

#include <batchol/base/build.hpp>

#include "runner.hpp"

namespace batchol::detail::arch {

template <class T>
T* dynamic_shared() {
  return static_cast<T*>(simt::shared_memory());
}

/// Addresses count from the static storage that a kernel has asked about, which lies far from dynamic; else it is null.
inline std::byte* shared_origin = nullptr;

inline unsigned shared_address(const void* pointer) {
  auto* const address = static_cast<std::byte*>(const_cast<void*>(pointer));
  const auto is_near = [&](const std::byte* origin) {
    return origin != nullptr && std::abs(address - origin) < 1 << 20;
  };
  if (is_near(dynamic_shared<std::byte>())) {
    shared_origin = nullptr;
    return static_cast<unsigned>(address - dynamic_shared<std::byte>());
  }
  if (!is_near(shared_origin)) shared_origin = address;
  return static_cast<unsigned>(address - shared_origin);
}

template <class T>
T& shared_at(unsigned address) {
  return *reinterpret_cast<T*>((shared_origin != nullptr ? shared_origin : dynamic_shared<std::byte>()) +
                               static_cast<int>(address));
}

}  // namespace batchol::detail::arch
