// potrf_backward in one kernel, while the factor and a whole matrix fit on chip.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/ops/common/fits.cuh>
#include <batchol/ops/potrf_backward/spec.hpp>
#include <batchol/runtime/launch_items.cuh>
#include <batchol/tile/block_copy.cuh>
#include <batchol/tile/panel_solve.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

inline constexpr int backward_most_warps = 12;

/// The factor L, and a square X that starts as its gradient. The whole block calls each method, which ends in a
/// barrier.
template <Scalar T>
class BackwardOnChip {
 public:
  __host__ __device__ static std::size_t bytes(std::size_t n) {
    const std::size_t size = round_up(n, strip_width);
    return triangle_bytes<T>(n) + Panel<T>::strip_bytes(size + 1, size) +
           Panel<T>::strip_bytes(strip_width, strip_width);
  }

  __device__ __forceinline__ BackwardOnChip(T* memory, int n)
      : n_(n),
        size_(round_up(n, strip_width)),
        l_(triangle_at(memory, n)),
        x_(memory + static_cast<unsigned>(triangle_bytes<T>(n) / sizeof(T)), size_ + 1, size_),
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

  /// X becomes the Hermitian part of Phi(L^H X). The products go above the diagonal, which none of them reads.
  __device__ __forceinline__ void multiply(const SolveOperands& operands) const {
    const Team warps = block_warps();
#pragma unroll 1
    for (int col = warps.rank * strip_width; col < size_; col += warps.size * strip_width) {
#pragma unroll 1
      for (int row = col; row < size_; row += warp_size) {
        Product<T, warp_size, strip_width> sum;
#pragma unroll 1
        for (int k = size_ - strip_width; k >= row; k -= strip_width) {
          sum.add(
              [&](int i, int /*step*/) { return Transposed<T>{k >= row + i ? l_.strip(row + i).from_row(k) : zeros_}; },
              [&](int /*j*/, int /*step*/) { return Transposed<T>{x_.strip(col).from_row(k)}; }, operands);
        }
        __syncwarp();
        sum.for_each([&](int i, int j, T element) {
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
      for (int row = warp_index() * warp_size; row < size_; row += thread_count()) solve_rows(row, extreme);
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
  /// A warp multiplies the 32 rows from `row` on by L^-1.
  __device__ __forceinline__ void solve_rows(int row, bool extreme) const {
    const SolveOperands operands({true}, extreme);
#pragma unroll 1
    for (int col = size_ - strip_width; col >= 0; col -= strip_width) {
      const Strip<T> target = x_.strip(col).from_row(row);
      Product<T, warp_size, strip_width> sum(size_ - row);
#pragma unroll 2
      for (int k = size_ - strip_width; k > col; k -= strip_width) {
        sum.add(
            rows_of(x_.strip(k).from_row(row).opaque()),
            [&](int /*j*/, int /*step*/) { return Transposed<T>{l_.strip(col).from_row(k)}; }, operands);
      }
      sum.subtract_from(target);
      __syncwarp();
      if (row + lane_index() < size_) {
        T x[strip_width];
        target.read(lane_index(), 0, x);
        substitute_backward(x, l_, col, TriangularBlock({false}, false));
        target.write(lane_index(), 0, x);
      }
      __syncwarp();
    }
  }

  /// Calls `visit(row, col)` for each element of the lower triangle. A warp takes half a block at a time.
  template <Callable<int, int> Visit>
  __device__ __forceinline__ void for_each_pair(Visit visit) const {
    constexpr int rows = warp_size / strip_width;
    const Team warps = block_warps();
    for (int top = warps.rank * rows; top < size_; top += warps.size * rows) {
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

template <Scalar T>
__global__ void __launch_bounds__(backward_most_warps* warp_size, sizeof(T) == 4 ? 2 : 1)
    backward_cta(BackwardProblem<T> problem) {
  const int n = problem.order(blockIdx.x);
  if (n == 0) return;
  const BackwardOnChip<T> chip(arch::dynamic_shared<T>(), n);
  chip.load(strided(problem.l[blockIdx.x]), strided(problem.l_bar[blockIdx.x]));
  const bool extreme =
      sizeof(Real<T>) == sizeof(float) && has_extreme_diagonal(n, [&](int k) { return chip.l()(k, k); });
  chip.multiply(SolveOperands({false}, extreme));
  chip.solve(extreme);
  store_blocks(strided(problem.a_bar[blockIdx.x]), n, n, chip.x(), block_threads());
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <Scalar T>
struct Kernel<PotrfBackward, Cta, T> : NoScratch {
  static Verdict can_run(const detail::BackwardProblem<T>& problem, const Device& device) {
    return detail::fits_device<detail::backward_cta<T>>(device, detail::BackwardOnChip<T>::bytes(problem.l.rows()));
  }

  /// A warp for each 32 rows, and where few blocks are resident as many again for the other steps.
  static void launch(const detail::BackwardProblem<T>& problem, const Device& device,
                     std::span<std::byte> /*scratch*/) {
    const std::size_t bytes = detail::BackwardOnChip<T>::bytes(problem.l.rows());
    const std::int64_t tiles = detail::ceil_div(problem.l.rows(), detail::warp_size);
    const std::int64_t share = detail::backward_most_warps / detail::blocks_that_fit(bytes, device);
    const auto warps = static_cast<int>(std::clamp(share, tiles, 2 * tiles));
    detail::launch_items<detail::backward_cta<T>>(label<PotrfBackward, Cta>, problem,
                                                  {.threads = warps * detail::warp_size, .shared_bytes = bytes});
  }
};

}  // namespace batchol
