// A warp's update of 32 rows of a factor: what `Sweep` and `Wavefront` are made of.
#pragma once

#include <cstddef>
#include <cstdint>

#include <batchol/arch/shared_memory.cuh>
#include <batchol/ops/potrf_update/spec.hpp>
#include <batchol/tile/copy/tile_copy.cuh>
#include <batchol/tile/copy/tile_stream.cuh>
#include <batchol/tile/factor/lane_update.cuh>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// It holds a tile to work on, one on its way, and the transforms for the first.
template <Scalar T, int Columns>
struct BandStorage {
  ColumnTransform<T, Columns> transforms[warp_size];
  T tiles[2][warp_size * warp_size];
};

/// How a band keeps in step with other warps. Each method takes the first column of a tile.
template <class S>
concept BandSchedule = requires(const S& schedule, int col) {
  schedule.await_tile(col);
  schedule.await_transforms(col);
  schedule.finish_tile(col);
};

/// For a warp that has the whole item to itself.
struct Unshared {
  __device__ __forceinline__ void await_tile(int /*col*/) const {}
  __device__ __forceinline__ void await_transforms(int /*col*/) const {}
  __device__ __forceinline__ void finish_tile(int /*col*/) const {}
};

/// Takes the vectors from `first` on into the rows from `top` on of an item of order `n`, a tile at a time from the
/// left. The warp reads the `transforms` of those tiles, and leaves there those of its own columns, unless it has
/// the last band. It returns what `UpdateRows::update` does.
template <Scalar T, int Columns, BandSchedule Schedule>
__device__ __forceinline__ int update_band(const UpdateProblem<T>& problem, std::int64_t item, int n, int top,
                                           std::int64_t first, ColumnTransform<T, Columns>* transforms,
                                           BandStorage<T, Columns>& storage, const Schedule& schedule) {
  const TileCopy<T> l(problem.l[item], n);
  const Strip<T> ring(arch::shared_address(storage.tiles));
  const auto tile_at = [&](int col) {
    return SquareTile<T>{ring.from_row((col & warp_size) * (warp_size / strip_width))};
  };
  const auto for_each_strip = [&](int col, auto move) {
#pragma unroll 1
    for (int k = 0; k < warp_size && col <= top; k += strip_width) move(col + k, tile_at(col).strip(k));
  };
  const auto fetch = [&](int col) {
    if (col <= top) schedule.await_tile(col);
    for_each_strip(col, [&](int k, Strip<T> strip) { l.template fetch<warp_size>(top, k, strip); });
    arch::commit_copies();
  };
  const int lane = lane_index();

  fetch(0);
  UpdateRows<T, Columns, warp_size> x(problem.vectors(item, top, first), n - top, problem.x.cols() - first,
                                      problem.downdate);
  int status = 0;
#pragma unroll 1
  for (int col = 0; col <= top; col += warp_size) {
    fetch(col + warp_size);
    const SquareTile<T> tile = tile_at(col);
    const auto element = [&](int row, int k) -> T& { return tile.strip(k & -strip_width)(row, k & (strip_width - 1)); };
    if (col < top) {
      schedule.await_transforms(col);
      storage.transforms[lane] = transforms[col + lane];
      arch::wait_for_copies<1>();
      __syncwarp();
#pragma unroll 1
      for (unsigned turned = __ballot_sync(all_lanes, storage.transforms[lane].turn != T(1)); turned != 0;
           turned &= turned - 1) {
        const int k = __ffs(static_cast<int>(turned)) - 1;
        element(lane, k) = times(element(lane, k), storage.transforms[k].turn);
      }
#pragma unroll 1
      for (int k = 0; k < warp_size; k += strip_width) {
        T entries[strip_width];
        tile.strip(k).read(lane, 0, entries);
#pragma unroll
        for (int e = 0; e < strip_width; ++e) x.apply(entries[e], storage.transforms[k + e]);
        tile.strip(k).write(lane, 0, entries);
      }
    } else {
      arch::wait_for_copies<0>();
      __syncwarp();
      const int order = min(n - top, warp_size);
      const T turn = x.turn_columns(element, order, order);
      status = x.update(element, order, order, [&](int k, ColumnTransform<T, Columns> own) {
        own.turn = turn;
        if (top + warp_size < n) transforms[top + k] = own;
      });
    }
    __syncwarp();
    for_each_strip(col, [&](int k, Strip<T> strip) { l.template store<warp_size>(top, k, strip); });
    __syncwarp();
    schedule.finish_tile(col);
  }
  return status;
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
