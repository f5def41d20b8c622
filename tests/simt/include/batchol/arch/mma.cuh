// Stands in for arch/mma.cuh.
#pragma once

#include <batchol/base/build.hpp>

namespace batchol::detail::arch {

inline constexpr int first_with_tensor_cores = 80;

inline constexpr bool has_tensor_cores = true;

float nearest_tf32(float x);

void mma(float (&c)[4], const float (&a)[4], const float (&b)[2]);
void mma(double (&c)[4], const double (&a)[4], const double (&b)[2]);

inline void mma(double (&c)[4], const double (&a)[4], const double (&b)[2], const double (&next_a)[4],
                const double (&next_b)[2]) {
  mma(c, a, b);
  mma(c, next_a, next_b);
}

}  // namespace batchol::detail::arch
