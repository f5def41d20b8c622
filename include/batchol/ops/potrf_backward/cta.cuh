// potrf_backward in one kernel, while the factor and a whole matrix fit on chip.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/ops/common/tile_launch.cuh>
#include <batchol/ops/potrf_backward/spec.hpp>
#include <batchol/runtime/launch_items.cuh>
#include <batchol/tile/copy/block_copy.cuh>
#include <batchol/tile/solve/tile_solve.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// The factor L, and a square X that starts as its gradient. The whole block calls each method, which ends in a
/// barrier.
///
/// `Wide` tiles take fewer instructions for a large matrix. Those of one strip leave registers for more blocks.
template <Scalar T, bool Wide>
class BackwardOnChip {
 public:
  static constexpr int rows = Wide ? solved_rows<T> : warp_size;
  static constexpr int cols = Wide ? tile_order : strip_width;
  /// On a multiprocessor.
  static constexpr int most_warps = Wide ? tile_warps<T, rows> : for_scalar<T>(24, 12, 12, 12);

  __host__ __device__ static std::size_t bytes(std::size_t n) {
    const std::size_t size = round_up(n, strip_width);
    return triangle_bytes<T>(n) + Panel<T>::strip_bytes(size + 1, size) +
           Panel<T>::strip_bytes(strip_width, strip_width);
  }

  __device__ __forceinline__ BackwardOnChip(T* memory, int n)
      : n_(n),
        size_(round_up(n, strip_width)),
        l_(triangle_at(memory, n)),
        x_(after_bytes(memory, triangle_bytes<T>(n)), size_ + 1, size_),
        zeros_(x_.strip(size_)) {}

  /// Products run over whole blocks, so the rest of those on the diagonal and in the last rows is cleared.
  __device__ __forceinline__ void load(Strided<const T> l, Strided<const T> l_bar) const {
    fetch_blocks(l, n_, n_, l_, block_threads());
    fetch_blocks</*Triangle=*/true>(l_bar, n_, n_, x_, block_threads());
    arch::commit_copies();
    pad_triangle(l_, n_, block_threads());
    for (int col = thread_index(); col < size_; col += thread_count()) {
      for (int row = col & -strip_width; row < min(col, n_); ++row) l_(row, col) = x_(row, col) = T(0);
      for (int row = n_; row < size_; ++row) x_(row, col) = T(0);
    }
    for (int e = thread_index(); e < strip_width * strip_width; e += thread_count())
      zeros_(e / strip_width, e % strip_width) = T(0);
    arch::wait_for_copies<0>();
    __syncthreads();
  }

  /// X becomes the Hermitian part of Phi(L^H X). The products go above the diagonal, which no other reads.
  __device__ __forceinline__ void multiply(const SolveOperands& operands) const {
    constexpr int steps = Wide && rows == tile_order ? strips_at_once<T> : 1;
    const Team warps = block_warps();
    int tile_index = warps.rank;
#pragma unroll 1
    for (int col = 0; col < size_; tile_index -= ceil_div(size_ - col, rows), col += cols) {
#pragma unroll 1
      for (; col + tile_index * rows < size_; tile_index += warps.size) {
        const int row = col + tile_index * rows;
        Product<T, rows, cols> tile;
#pragma unroll 1
        for (int k = size_ - strip_width; k >= row; k -= steps * strip_width) {
          const auto columns = [&](auto panel, int first) {
            return [=, this](int i, int step) {
              const int term = k - step * strip_width;
              // Columns beyond the tile's rows are dropped, and another warp writes to their diagonal blocks.
              const bool wanted = term >= max(first + i, row) && (cols <= rows || first + i < row + rows);
              return Transposed<T>{wanted ? panel.strip(first + i).from_row(term) : zeros_};
            };
          };
          tile.template add<steps>(columns(l_, row), columns(x_, col), operands);
        }
        __syncwarp();
        tile.for_each([&](int i, int j, T element) {
          if (col + j <= row + i && row + i < size_) x_(col + j, row + i) = element * Real<T>{0.5};
        });
      }
    }
    __syncthreads();
    for_each_pair([&](int row, int col) { set_hermitian(x_, row, col, conjugate(x_(col, row))); });
  }

  /// X becomes L^-H X L^-1, for a Hermitian X.
  __device__ __forceinline__ void solve(bool extreme) const {
    for (int k = thread_index(); k < size_; k += thread_count()) TriangularBlock::invert(l_, k);
    __syncthreads();
#pragma unroll 1
    for (const bool last : {false, true}) {
#pragma unroll 1
      for (int row = warp_index() * rows; row < size_; row += warp_count() * rows) {
        solve_in_tiles<Direction::backward, rows, cols>(l_, size_, TriangularBlock({false}, extreme),
                                                        {x_.from_row(row), min(size_ - row, rows)});
      }
      __syncthreads();
      for_each_pair([&](int row, int col) {
        const T below = x_(row, col);
        const T mirrored = conjugate(x_(col, row));
        if (last) return set_hermitian(x_, row, col, below * Real<T>{0.5} + mirrored * Real<T>{0.5});
        x_(row, col) = mirrored;
        x_(col, row) = conjugate(below);
      });
    }
  }

  __device__ __forceinline__ Panel<T, true> l() const { return l_; }
  __device__ __forceinline__ Panel<T> x() const { return x_; }

 private:
  /// Calls `visit(row, col)` for each element of the lower triangle. A warp takes half a block at a time.
  template <Callable<int, int> Visit>
  __device__ __forceinline__ void for_each_pair(Visit visit) const {
    constexpr int half = warp_size / strip_width;
    const Team warps = block_warps();
    for (int top = warps.rank * half; top < size_; top += warps.size * half) {
      const int row = top + lane_index() / strip_width;
      for (int col = lane_index() % strip_width; col <= row; col += strip_width) visit(row, col);
    }
    __syncthreads();
  }

  int n_, size_;
  Panel<T, true> l_;
  Panel<T> x_;
  Strip<T> zeros_;
};

template <Scalar T, bool Wide>
__global__ void __launch_bounds__(BackwardOnChip<T, Wide>::most_warps* warp_size, 1)
    backward_cta(BackwardProblem<T> problem) {
  const int n = problem.order(blockIdx.x);
  if (n == 0) return;
  const BackwardOnChip<T, Wide> chip(arch::dynamic_shared<T>(), n);
  chip.load(strided(problem.l[blockIdx.x]), strided(problem.l_bar[blockIdx.x]));
  const bool extreme = has_extreme_diagonal(chip.l(), n);
  chip.multiply(SolveOperands({false}, extreme));
  chip.solve(extreme);
  store_blocks(strided(problem.a_bar[blockIdx.x]), n, n, chip.x(), block_threads());
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <Scalar T>
struct Kernel<PotrfBackward, Cta, T> : NoScratch {
  using Problem = detail::BackwardProblem<T>;

  static Verdict can_run(const Problem& problem, const Device& device) {
    return detail::fits_device<detail::backward_cta<T, false>>(device, bytes(problem));
  }

  static void launch(const Problem& problem, const Device& device, std::span<std::byte> /*scratch*/) {
    if constexpr (RealScalar<T>) {
      if (problem.l.rows() > largest_narrow) return launch<true>(problem, device);
    }
    launch<false>(problem, device);
  }

 private:
  /// Complex products leave too few warps to gain from wide tiles.
  static constexpr int largest_narrow = 56;

  static std::size_t bytes(const Problem& problem) { return detail::BackwardOnChip<T, false>::bytes(problem.l.rows()); }

  /// A warp for each tile of rows, and where few blocks are resident as many again for the other steps.
  template <bool Wide>
  static void launch(const Problem& problem, const Device& device) {
    using Chip = detail::BackwardOnChip<T, Wide>;
    const std::int64_t tiles = detail::ceil_div(problem.l.rows(), Chip::rows);
    const std::int64_t share = Chip::most_warps / detail::blocks_that_fit(bytes(problem), device);
    const auto warps = static_cast<int>(std::min<std::int64_t>(std::clamp(share, tiles, 2 * tiles), Chip::most_warps));
    detail::launch_items<detail::backward_cta<T, Wide>>(
        label<PotrfBackward, Cta>, problem, {.threads = warps * detail::warp_size, .shared_bytes = bytes(problem)});
  }
};

}  // namespace batchol
