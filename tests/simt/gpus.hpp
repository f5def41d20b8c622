// The made-up GPUs that the SIMT runner offers, by device number.
#pragma once

#include <array>
#include <cstddef>

namespace simt {

struct Gpu {
  int arch;
  /// The architecture that the kernels claim to be compiled for; 0 if this GPU cannot load them.
  int code_arch;
  int multiprocessors;
  int shared_bytes;
};

/// Few multiprocessors, so that a small batch fills them as a large one would a real GPU's.
inline constexpr std::array gpus = {Gpu{90, 90, 2, 227 << 10}, Gpu{75, 75, 2, 64 << 10}, Gpu{86, 86, 2, 99 << 10},
                                    Gpu{90, 75, 2, 227 << 10}, Gpu{80, 0, 2, 163 << 10}};

/// The most that a pool grants at once.
inline std::size_t free_bytes = ~std::size_t{0};

enum Ordinal { hopper, turing, small_ampere, hopper_with_old_code, without_code };

}  // namespace simt
