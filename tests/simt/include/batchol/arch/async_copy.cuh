// Stands in for arch/async_copy.cuh.
#pragma once

#include <batchol/core/scalar.hpp>

#include "runner.hpp"

namespace batchol::detail::arch {

template <Scalar T>
void copy_async(T* shared, const T* global) {
  *shared = *global;  // only so that the sanitizers check both addresses
  simt::start_copy(shared, global, sizeof(T));
}

using simt::commit_copies;

template <int Pending>
void wait_for_copies() {
  simt::wait_for_copies(Pending);
}

}  // namespace batchol::detail::arch
