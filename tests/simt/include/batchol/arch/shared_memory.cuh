// Stands in for arch/shared_memory.cuh.
#pragma once

#include "runner.hpp"

namespace batchol::detail::arch {

template <class T>
T* dynamic_shared() {
  return static_cast<T*>(simt::shared_memory());
}

}  // namespace batchol::detail::arch
