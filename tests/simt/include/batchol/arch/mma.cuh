// Stands in for arch/mma.cuh.
#pragma once

namespace batchol::detail::arch {

inline constexpr int first_with_tensor_cores = 80;

#ifdef SIMT_WITHOUT_TENSOR_CORES
inline constexpr bool has_tensor_cores = false;
#else
inline constexpr bool has_tensor_cores = true;
#endif

void mma(float (&c)[4], const float (&a)[4], const float (&b)[2]);
void mma(double (&c)[4], const double (&a)[4], const double (&b)[2]);

}  // namespace batchol::detail::arch
