// Moves a matrix between global memory and a panel, by a team of threads that need not be whole warps.
#pragma once

#include <cstdint>

#include <batchol/arch/async_copy.cuh>
#include <batchol/arch/hints.cuh>
#include <batchol/base/callable.hpp>
#include <batchol/core/strided.hpp>
#include <batchol/tile/layout/panel.cuh>
#include <batchol/tile/warp.cuh>

namespace batchol::detail {

/// A thread's elements in the blocks of 8 x 8 of a matrix: one in each of a block's lines of memory, which are its
/// columns if they run `Down`.
template <bool Down, Element E>
class BlockLane {
  using T = std::remove_const_t<E>;

 public:
  __device__ __forceinline__ BlockLane(Strided<E> matrix, int lane)
      : first_(reinterpret_cast<std::uintptr_t>(arch::in_global(matrix.data))),
        along_bytes_(arch::keep((Down ? matrix.row_stride : matrix.col_stride) * std::int64_t{sizeof(T)})),
        line_bytes_(arch::keep((Down ? matrix.col_stride : matrix.row_stride) * std::int64_t{sizeof(T)})) {
#pragma unroll
    for (int e = 0; e < strip_width; e += piece)
      in_block_[e / piece] = arch::keep(Down ? Strip<T>::offset(lane, e) : Strip<T>::offset(e, lane));
  }

  /// Calls `visit(shared, global)` for the element `along` each line `line + e` for which `present(e)`.
  template <StripsOf<T> Strips, Callable<int> Present, Callable<T*, E*> Visit>
  __device__ __forceinline__ void for_each(Strips panel, int line, int along, Present present, Visit visit) const {
    const int start = along & -strip_width;
    const Strip<T> block = panel.strip(Down ? line : start).from_row(Down ? start : line).opaque();
    std::uintptr_t global =
        first_ + static_cast<unsigned>(along) * along_bytes_ + static_cast<unsigned>(line) * line_bytes_;
#pragma unroll
    for (int e = 0; e < strip_width; ++e) {
      if (e > 0) global = arch::keep(global + line_bytes_);
      T* const shared = &block.at_offset(in_block_[e / piece]) + e % piece * (Down ? 1 : strip_width);
      // NOLINTNEXTLINE(performance-no-int-to-ptr)
      if (present(e)) visit(shared, arch::in_global(reinterpret_cast<E*>(global)));
    }
  }

 private:
  /// A strip permutes that many neighbouring lines alike.
  static constexpr int piece = widest_load<T>;

  std::uintptr_t first_;
  std::int64_t along_bytes_, line_bytes_;
  unsigned in_block_[strip_width / piece];
};

/// `for_each_in_blocks` for `count` lines of that `length`.
template <bool Lower, bool Down, Element E, Scalar T = std::remove_const_t<E>, StripsOf<T> Strips,
          Callable<T*, E*> Visit>
__device__ __forceinline__ void for_each_in_lines(Strided<E> matrix, int length, int count, Strips panel, Team team,
                                                  Visit visit) {
  const BlockLane<Down, E> own(matrix, team.rank & (strip_width - 1));
  const int skipped = matrix.unit ? 1 : 0;
  int line = 0;
#pragma unroll 1
  for (int along = team.rank;; along += team.size) {
#pragma unroll 1
    for (; line < count; line += strip_width) {
      const int end = Lower && !Down ? line + strip_width : (length + strip_width - 1) & -strip_width;
      if (along < end) break;
      along += (Lower && Down ? line + strip_width : 0) - end;
    }
    if (line >= count) return;

    const int first = Lower && !Down ? along - line + skipped : 0;
    const int last = along < length ? (Lower && Down ? min(count, along + 1 - skipped) : count) - line : 0;
    own.for_each(panel, line, along, [&](int e) { return first <= e && e < last; }, visit);
  }
}

/// The `team`, of a multiple of 8 threads, calls `visit(shared, global)` for each element of a `rows` x `cols` matrix,
/// or of its lower `Triangle`, as always in a packed panel. Eight threads take a block of 8 x 8 at a time, and run
/// along memory.
template <bool Triangle = false, Element E, Scalar T = std::remove_const_t<E>, StripsOf<T> Strips,
          Callable<T*, E*> Visit>
__device__ __forceinline__ void for_each_in_blocks(Strided<E> matrix, int rows, int cols, Strips panel, Team team,
                                                   Visit visit) {
  constexpr bool lower = Triangle || Strips::is_triangle;
  if (matrix.down) return for_each_in_lines<lower, true>(matrix, rows, cols, panel, team, visit);
  for_each_in_lines<lower, false>(matrix, cols, rows, panel, team, visit);
}

/// The team starts to copy a matrix; see `arch::wait_for_copies`.
template <bool Triangle = false, Element E, Scalar T = std::remove_const_t<E>, StripsOf<T> Strips>
__device__ __forceinline__ void fetch_blocks(Strided<E> matrix, int rows, int cols, Strips panel, Team team) {
  for_each_in_blocks<Triangle>(matrix, rows, cols, panel, team,
                               [](T* shared, const T* global) { arch::copy_async(shared, global); });
}

/// The thread waits for all the copies that it has started, and then for the block.
__device__ __forceinline__ void await_block_copies() {
  arch::commit_copies();
  arch::wait_for_copies<0>();
  __syncthreads();
}

template <bool Triangle = false, Scalar T, StripsOf<T> Strips>
__device__ __forceinline__ void store_blocks(Strided<T> matrix, int rows, int cols, Strips panel, Team team,
                                             ConjugateIf maybe_conj = {false}) {
  for_each_in_blocks<Triangle>(matrix, rows, cols, panel, team,
                               [&](const T* shared, T* global) { *global = maybe_conj(*shared); });
}

}  // namespace batchol::detail
