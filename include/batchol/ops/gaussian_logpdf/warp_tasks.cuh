// A density in one kernel: potrf's tasks, whose warps go on to whiten the points. The factor never leaves the block.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/ops/gaussian_logpdf/block_factor.cuh>
#include <batchol/tile/solve/tile_solve.cuh>

namespace batchol {
namespace detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// An item has `chunks` blocks, each of which factors it. Up to `solvers` of their warps take `at_once` points at a
/// time: one, or a tile of them.
struct PointShares {
  unsigned chunks;
  int solvers, at_once;

  /// For each solver.
  template <Scalar T>
  __host__ __device__ std::size_t bytes(std::size_t n) const {
    return Panel<T>::strip_bytes(at_once > 1 ? at_once + 1 : 1, round_up(n, strip_width));
  }
};

/// A warp whitens the `count` points of `x`, as the rows of a panel. Each lane gets the squared length of one.
template <Scalar T>
__device__ __forceinline__ double whiten_tile(const BlockGaussian<T>& factor, Strided<const T> x, int count,
                                              bool conjugate, T* memory) {
  constexpr int rows = solved_rows<T>;
  const Panel<T> panel(memory, rows + 1, factor.size);
#pragma unroll 1
  for (int col = 0; col < factor.size; col += strip_width) {
#pragma unroll
    for (int e = 0; e < rows * strip_width; e += warp_size) {
      const unsigned index = e + lane_index();
      const auto row = static_cast<int>(x.down ? index / strip_width : index % rows);
      const auto k = static_cast<int>(x.down ? index % strip_width : index / rows);
      T& element = panel.strip(col)(row, k);
      if (row < count && factor.holds(col + k)) {
        arch::copy_async(&element, &x(col + k - factor.padding, row));
      } else {
        element = T(0);
      }
    }
  }
  arch::commit_copies();
  arch::wait_for_copies<0>();
  __syncwarp();
  // Rows solve Y L^H = X, whose transpose has conj(L).
  solve_in_tiles<Direction::forward, rows, tile_order>(
      factor.l, factor.size, TriangularBlock({!conjugate}, factor.extreme, count), {panel, count});
  double sum = 0;
#pragma unroll 1
  for (int col = 0; col < factor.size; col += strip_width) {
    T y[strip_width];
    panel.strip(col).read(lane_index() % rows, 0, y);
#pragma unroll
    for (const T element : y) sum += squared_magnitude(element);
  }
  __syncwarp();
  return sum;
}

template <Scalar T>
__global__ void __launch_bounds__(tile_warps<T>* warp_size, 1)
    logpdf_warp_tasks(LogpdfProblem<T> problem, PointShares shares, int wave, const __grid_constant__ TilePlan plan) {
  const unsigned item = blockIdx.x / shares.chunks;
  const unsigned chunk = blockIdx.x - item * shares.chunks;
  const std::int64_t cols = problem.x.cols();
  const int n = problem.order(item);
  if (n <= 0) {
    if (chunk > 0) return;
    const Normalizer<T> normalizer(n, 0, 0);
    if (thread_index() == 0) problem.info[item] = normalizer.info;
    for (std::int64_t col = thread_index(); col < cols; col += thread_count())
      problem.out.set(item * cols + col, normalizer.logpdf(0));
    return;
  }
  T* const shared = arch::dynamic_shared<T>();
  T* const store = after_bytes(shared, BlockGaussian<T>::bytes(plan.side()));
  const int order = TileTriangle<T>::order(n);
  BlockGaussian<T> factor(problem, n, triangle_at(store, order));
  factor.obtain(problem, item, plan, shared,
                is_mixed(problem.a) || shares.chunks > 1 ? 0 : upcoming_item(problem.a, wave));

  // Resident blocks should not all solve on the same scheduler.
  const auto role = static_cast<int>((warp_index() + blockIdx.x) % warp_count());
  const int solvers = min(shares.solvers, warp_count());
  const Normalizer<T> normalizer = role < solvers ? factor.normalizer() : Normalizer<T>(0, 0, 0);
  factor.invert_diagonal();
  if (role >= solvers) return;
  if (chunk == 0 && role == 0 && lane_index() == 0) problem.info[item] = normalizer.info;

  T* const own = after_bytes(store, triangle_bytes<T>(order) + role * shares.bytes<T>(n));
  const std::int64_t step = std::int64_t{shares.chunks} * solvers * shares.at_once;
#pragma unroll 1
  for (std::int64_t first = (std::int64_t{chunk} * solvers + role) * shares.at_once; first < cols; first += step) {
    const int count = cols - first < shares.at_once ? static_cast<int>(cols - first) : shares.at_once;
    double sum = 0;
    if (shares.at_once > 1) {
      sum = whiten_tile(factor, strided(problem.x[item]).from_col(first), count, problem.conjugate, own);
    } else {
      factor.whiten(problem, item, static_cast<int>(first), own,
                    [&](const auto& vector) { vector.for_each([&](int /*k*/, T y) { sum += squared_magnitude(y); }); });
      sum = sum_in_lanes<warp_size>(sum);
    }
    if (lane_index() < count) problem.out.set(item * cols + first + lane_index(), normalizer.logpdf(sum));
  }
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace detail

template <Scalar T>
struct Kernel<GaussianLogpdf, WarpTasks, T> : NoScratch {
  using Problem = detail::LogpdfProblem<T>;

  static Verdict can_run(const Problem& problem, const Device& device) {
    if (const Verdict verdict = detail::has_plain_points(problem); !verdict) return verdict;
    return tiles(problem, 1).template fits<detail::logpdf_warp_tasks<T>>(device, problem.a, problem.a);
  }

  static void launch(const Problem& problem, const Device& device, std::span<std::byte> /*scratch*/) {
    const std::int64_t groups = detail::ceil_div(std::max<std::int64_t>(problem.x.cols(), 1), at_once(problem));
    const int solvers = most_at_work(problem, groups, device);
    const detail::TileLaunch<T> blocks = tiles(problem, solvers);
    const std::int64_t most_chunks = detail::ceil_div(groups, solvers);
    const int all_at_once = blocks.shape(problem.count() * most_chunks, device).wave;
    const std::int64_t chunks = std::clamp<std::int64_t>(all_at_once / problem.count(), 1, most_chunks);
    auto [grid, wave] = blocks.shape(problem.count() * chunks, device);
    grid.blocks_per_item = chunks;
    detail::launch_items<detail::logpdf_warp_tasks<T>>(
        label<GaussianLogpdf, WarpTasks>, problem, grid,
        detail::PointShares{static_cast<unsigned>(chunks), solvers, at_once(problem)}, wave,
        detail::TilePlan(detail::tiles_along(problem.a.rows())));
  }

 private:
  /// A tile costs a warp as much as about four single points.
  static int at_once(const Problem& problem) { return problem.x.cols() <= 4 ? 1 : detail::solved_rows<T>; }

  static detail::TileLaunch<T> tiles(const Problem& problem, int solvers) {
    const std::int64_t n = problem.a.rows();
    const int side = detail::tiles_along(n);
    return {detail::BlockGaussian<T>::bytes(side) + detail::triangle_bytes<T>(detail::TileTriangle<T>::order(n)) +
                solvers * detail::PointShares{1, 1, at_once(problem)}.bytes<T>(n),
            std::max(detail::useful_factor_warps(side), solvers)};
  }

  /// The solvers of a block that keep the most of them on a multiprocessor. Among equals, four share a factor.
  static int most_at_work(const Problem& problem, std::int64_t groups, const Device& device) {
    constexpr int all = detail::tile_warps<T>;
    int best = 1;
    std::int64_t most = 0;
    for (int solvers = 1; solvers <= std::min<std::int64_t>(groups, all); ++solvers) {
      const std::int64_t at_work =
          solvers *
          std::min<std::int64_t>(detail::blocks_that_fit(tiles(problem, solvers).bytes, device), all / solvers);
      if (at_work < most || (at_work == most && solvers > 4)) continue;
      best = solvers;
      most = at_work;
    }
    return best;
  }
};

}  // namespace batchol
