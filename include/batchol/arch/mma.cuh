// The tensor cores' 16x8x8 product.
//
// With g = lane / 4 and t = lane % 4, a lane holds
//   a: (g, t), (g + 8, t), (g, t + 4), (g + 8, t + 4)       of the 16x8 left operand,
//   b: (t, g), (t + 4, g)                                   of the 8x8 right operand,
//   c: (g, 2t), (g, 2t + 1), (g + 8, 2t), (g + 8, 2t + 1)   of the 16x8 result.
#pragma once

#include <batchol/base/build.hpp>

namespace batchol::detail::arch {

inline constexpr int first_with_tensor_cores = 80;

/// Whether the device code being compiled may call `mma`.
#if __CUDA_ARCH__ >= 800
inline constexpr bool has_tensor_cores = true;
#else
inline constexpr bool has_tensor_cores = false;
#endif

/// The nearest TF32 number, which has 13 bits fewer. Ties may go either way.
__device__ __forceinline__ float nearest_tf32(float x) {
#if __CUDA_ARCH__ >= 900
  unsigned bits = 0;
  asm("cvt.rn.tf32.f32 %0, %1;" : "=r"(bits) : "f"(x));
  return __uint_as_float(bits);
#else
  return __uint_as_float((__float_as_uint(x) + 0x1000) & ~0x1fffU);
#endif
}

/// c += a b. The tensor core reads only the TF32 bits of each operand, and truncates its sum.
__device__ __forceinline__ void mma([[maybe_unused]] float (&c)[4], [[maybe_unused]] const float (&a)[4],
                                    [[maybe_unused]] const float (&b)[2]) {
#if __CUDA_ARCH__ >= 800
  asm("mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
      : "r"(__float_as_uint(a[0])), "r"(__float_as_uint(a[1])), "r"(__float_as_uint(a[2])), "r"(__float_as_uint(a[3])),
        "r"(__float_as_uint(b[0])), "r"(__float_as_uint(b[1])));
#endif
}

/// c += a b, in full precision.
__device__ __forceinline__ void mma([[maybe_unused]] double (&c)[4], [[maybe_unused]] const double (&a)[4],
                                    [[maybe_unused]] const double (&b)[2]) {
#if __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
      : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
      : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(b[0]), "d"(b[1]));
#elif __CUDA_ARCH__ >= 800
#pragma unroll
  for (int quarter = 0; quarter < 4; ++quarter) {
    asm("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%0,%1};"
        : "+d"(c[quarter % 2 * 2]), "+d"(c[quarter % 2 * 2 + 1])
        : "d"(a[quarter]), "d"(b[quarter / 2]));
  }
#endif
}

/// c += a b + next_a next_b. As one instruction it holds fewer registers at a time.
__device__ __forceinline__ void mma(double (&c)[4], const double (&a)[4], const double (&b)[2],
                                    const double (&next_a)[4], const double (&next_b)[2]) {
#if __CUDA_ARCH__ >= 900
  asm("mma.sync.aligned.m16n8k16.row.col.f64.f64.f64.f64 {%0,%1,%2,%3}, {%4,%5,%6,%7,%8,%9,%10,%11}, "
      "{%12,%13,%14,%15}, {%0,%1,%2,%3};"
      : "+d"(c[0]), "+d"(c[1]), "+d"(c[2]), "+d"(c[3])
      : "d"(a[0]), "d"(a[1]), "d"(a[2]), "d"(a[3]), "d"(next_a[0]), "d"(next_a[1]), "d"(next_a[2]), "d"(next_a[3]),
        "d"(b[0]), "d"(b[1]), "d"(next_b[0]), "d"(next_b[1]));
#else
  mma(c, a, b);
  mma(c, next_a, next_b);
#endif
}

}  // namespace batchol::detail::arch
