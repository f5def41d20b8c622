// potrf_backward for any order: a product into `a_bar`, two calls of trsm, and the Hermitian part.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/numerics/triangle_order.hpp>
#include <batchol/ops/potrf_backward/solves.hpp>
#include <batchol/ops/trsm/candidates.cuh>
#include <batchol/select/steps.hpp>
#include <batchol/tile/product/generated_product.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// The item and the tile of its lower triangle that a block takes.
struct LowerTile {
  __device__ __forceinline__ LowerTile(unsigned tiles, int size)
      : item(blockIdx.x / tiles),
        row(static_cast<int>(lower_element(0, blockIdx.x % tiles, false).row) * size),
        col(static_cast<int>(lower_element(0, blockIdx.x % tiles, false).col) * size) {}

  unsigned item;
  int row, col;
};

/// `a_bar` becomes the Hermitian part of Phi(L^H L_bar).
template <Scalar T>
__global__ void __launch_bounds__(GeneratedProduct<T>::threads)
    backward_product(BackwardProblem<T> problem, unsigned tiles) {
  const LowerTile tile(tiles, GeneratedProduct<T>::size);
  const int n = problem.order(tile.item);
  if (tile.row >= n) return;
  const auto columns_of = [](Strided<const T> triangle, int first) {
    return [=](int j, std::int64_t k) { return k >= first + j ? triangle(k, first + j) : T(0); };
  };
  const Strided<const T> l = strided(problem.l[tile.item]);
  const Strided<const T> l_bar = strided(problem.l_bar[tile.item]);
  const Strided<T> a_bar = strided(problem.a_bar[tile.item]);
  GeneratedProduct<T>::multiply(arch::dynamic_shared<T>(), tile.row, n, columns_of(l, tile.row), l.down,
                                columns_of(l_bar, tile.col), l_bar.down, [&](int i, int j, T sum) {
                                  if (tile.col + j <= tile.row + i && tile.row + i < n)
                                    set_hermitian(a_bar, tile.row + i, tile.col + j, conjugate(sum) * Real<T>{0.5});
                                });
}

/// A warp takes 8 x 4 elements at a time, so that both they and their mirror images fill sectors of memory.
template <Scalar T>
__global__ void __launch_bounds__(GeneratedProduct<T>::threads)
    take_hermitian_part(BackwardProblem<T> problem, unsigned tiles) {
  constexpr int size = GeneratedProduct<T>::size;
  const LowerTile tile(tiles, size);
  const int n = problem.order(tile.item);
  const Strided<T> a_bar = strided(problem.a_bar[tile.item]);
#pragma unroll 4
  for (int e = thread_index(); e < size * size; e += GeneratedProduct<T>::threads) {
    const int row = tile.row + e % strip_width + e / (strip_width * size) * strip_width;
    const int col = tile.col + e / strip_width % size;
    if (col <= row && row < n)
      set_hermitian(a_bar, row, col, a_bar(row, col) * Real<T>{0.5} + conjugate(a_bar(col, row)) * Real<T>{0.5});
  }
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <Scalar T>
struct Kernel<PotrfBackward, Composed, T> {
  using Problem = detail::BackwardProblem<T>;

  static Verdict can_run(const Problem& problem, const Device& device) {
    if (problem.l_bar.lds() != nullptr) return Verdict::no("it does not take an l_bar with an ld for each item");
    return detail::fits_device<detail::backward_product<T>>(device, Tile::shared_bytes);
  }

  static std::size_t scratch_bytes(const Problem& problem, const detail::Context& context) {
    const auto [left, right] = detail::backward_solves(problem);
    return std::max(detail::step<Trsm, T>(left, context).scratch_bytes(),
                    detail::step<Trsm, T>(right, context).scratch_bytes());
  }

  static void launch(const Problem& problem, const detail::Context& context, std::span<std::byte> scratch) {
    constexpr Label name = label<PotrfBackward, Composed>;
    const detail::ProfilerRange range(name);
    const std::int64_t tiles = detail::triangle_size(detail::ceil_div(problem.l.rows(), Tile::size));
    detail::launch_items<detail::backward_product<T>>(
        name, problem, {.threads = Tile::threads, .shared_bytes = Tile::shared_bytes, .blocks_per_item = tiles},
        static_cast<unsigned>(tiles));
    for (const SolveProblem<T>& solve : detail::backward_solves(problem))
      detail::step<Trsm, T>(solve, context, scratch).run();
    detail::launch_items<detail::take_hermitian_part<T>>(
        name, problem, {.threads = Tile::threads, .blocks_per_item = tiles}, static_cast<unsigned>(tiles));
  }

 private:
  using Tile = detail::GeneratedProduct<T>;
};

}  // namespace batchol
