// Moves a matrix between global memory and a panel, by a team of threads that need not be whole warps.
#pragma once

#include <cstdint>

#include <batchol/arch/async_copy.cuh>
#include <batchol/arch/hints.cuh>
#include <batchol/core/callable.hpp>
#include <batchol/core/strided.hpp>
#include <batchol/tile/panel.cuh>
#include <batchol/tile/warp.cuh>

namespace batchol::detail {

/// The `team`, of a multiple of 8 threads, calls `visit(shared, global)` for each element of a `rows` x `cols` matrix,
/// or of its lower `Triangle`, as always in a packed panel. Eight threads take a block of 8 x 8 at a time, and run
/// along memory.
template <bool Triangle = false, Element E, Scalar T = std::remove_const_t<E>, StripsOf<T> Strips,
          Callable<T*, E*> Visit>
__device__ __forceinline__ void for_each_in_blocks(Strided<E> matrix, int rows, int cols, Strips panel, Team team,
                                                   Visit visit) {
  constexpr bool lower = Triangle || Strips::is_triangle;
  const bool down = matrix.down;
  const Strided<E> lines = matrix.as_lines();
  const int length = down ? rows : cols;
  const int count = down ? cols : rows;
  const int lane = team.rank & (strip_width - 1);
  const int skipped = matrix.unit ? 1 : 0;
  unsigned in_block[strip_width];
#pragma unroll
  for (int e = 0; e < strip_width; ++e)
    in_block[e] = arch::keep(down ? Strip<T>::offset(lane, e) : Strip<T>::offset(e, lane));
  const auto first_element = reinterpret_cast<std::uintptr_t>(arch::in_global(lines.data));
  const std::int64_t along_bytes = arch::keep(lines.row_stride * std::int64_t{sizeof(T)});
  const std::int64_t line_bytes = arch::keep(lines.col_stride * std::int64_t{sizeof(T)});

  int line = 0;
#pragma unroll 1
  for (int along = team.rank - lane;; along += team.size) {
#pragma unroll 1
    for (; line < count; line += strip_width) {
      const int end = lower && !down ? line + strip_width : (length + strip_width - 1) & -strip_width;
      if (along < end) break;
      along += (lower && down ? line + strip_width : 0) - end;
    }
    if (line >= count) return;

    // The thread has the block's lines [first, last).
    const int diagonal = along + lane - line;
    const int first = lower && !down ? max(diagonal + skipped, 0) : 0;
    const int last = min(min(count - line, strip_width), lower && down ? diagonal + 1 - skipped : strip_width);
    const unsigned present = arch::keep(along + lane < length ? ((1U << last) - 1) >> first << first : 0);
    const Strip<T> block = panel.strip(down ? line : along).from_row(down ? along : line).opaque();
    std::uintptr_t global =
        first_element + static_cast<unsigned>(along + lane) * along_bytes + static_cast<unsigned>(line) * line_bytes;
#pragma unroll
    for (int e = 0; e < strip_width; ++e) {
      if (e > 0) global = arch::keep(global + line_bytes);
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      if ((present >> e & 1) != 0) visit(&block.at_offset(in_block[e]), arch::in_global(reinterpret_cast<E*>(global)));
    }
  }
}

/// The team starts to copy a matrix; see `arch::wait_for_copies`.
template <bool Triangle = false, Element E, Scalar T = std::remove_const_t<E>, StripsOf<T> Strips>
__device__ __forceinline__ void fetch_blocks(Strided<E> matrix, int rows, int cols, Strips panel, Team team) {
  for_each_in_blocks<Triangle>(matrix, rows, cols, panel, team,
                               [](T* shared, const T* global) { arch::copy_async(shared, global); });
}

template <bool Triangle = false, Scalar T, StripsOf<T> Strips>
__device__ __forceinline__ void store_blocks(Strided<T> matrix, int rows, int cols, Strips panel, Team team,
                                             ConjugateIf maybe_conj = {false}) {
  for_each_in_blocks<Triangle>(matrix, rows, cols, panel, team,
                               [&](const T* shared, T* global) { *global = maybe_conj(*shared); });
}

}  // namespace batchol::detail
