// Tall-skinny QR in scratch, for the items that the normal equations have left: a warp factors each part of the rows,
// and the triangles are merged along a tree.
#pragma once

#include <cstddef>
#include <cstdint>

#include <batchol/ops/least_squares/warp_qr.cuh>
#include <batchol/runtime/launch_items.cuh>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// Each item's rows are cut into `count` parts, and each part has `bytes` of scratch.
struct RowParts {
  std::int64_t count, rows_each;
  std::size_t bytes;
  std::byte* scratch = nullptr;

  [[nodiscard]] __host__ __device__ std::byte* memory(std::int64_t item, std::int64_t part) const {
    return scratch + (item * count + part) * bytes;
  }
  [[nodiscard]] __device__ std::int64_t begin(std::int64_t part) const { return part * rows_each; }
  [[nodiscard]] __device__ std::int64_t end(std::int64_t part, std::int64_t rows) const {
    return begin(part + 1) < rows ? begin(part + 1) : rows;
  }
};

/// The triangles that a warp merges into one.
inline constexpr int qr_fan_in = 8;

template <Scalar T>
__global__ void __launch_bounds__(warp_size) factor_row_parts(LeastSquaresProblem<T> problem, RowParts parts) {
  const std::int64_t item = blockIdx.x / parts.count;
  const std::int64_t part = blockIdx.x % parts.count;
  if (problem.info[item] == 0) return;
  WarpQr<T>(problem, item, parts.memory(item, part)).factor(parts.begin(part), parts.end(part, problem.x.rows()));
}

/// An item has `groups` of triangles that lie `spacing` parts apart. With one group, it is finished.
template <Scalar T>
__global__ void __launch_bounds__(warp_size)
    merge_row_parts(LeastSquaresProblem<T> problem, RowParts parts, std::int64_t spacing, std::int64_t groups) {
  const std::int64_t item = blockIdx.x / groups;
  const std::int64_t first = blockIdx.x % groups * qr_fan_in * spacing;
  if (problem.info[item] == 0) return;
  const WarpQr<T> qr(problem, item, parts.memory(item, first));
#pragma unroll 1
  for (std::int64_t part = first + spacing; part < first + qr_fan_in * spacing && part < parts.count; part += spacing)
    qr.merge(WarpQr<T>(problem, item, parts.memory(item, part)));
  if (groups == 1) qr.finish();
}

/// Fits the items whose `info` is not 0 again.
template <Scalar T>
void refit_in_parts(Label name, const LeastSquaresProblem<T>& problem, const RowParts& parts) {
  launch<factor_row_parts<T>>(name, {problem.count() * parts.count, warp_size, 0, problem.stream}, problem, parts);
  for (std::int64_t spacing = 1, groups = 0; groups != 1; spacing *= qr_fan_in) {
    groups = ceil_div(parts.count, spacing * qr_fan_in);
    launch<merge_row_parts<T>>(name, {problem.count() * groups, warp_size, 0, problem.stream}, problem, parts, spacing,
                               groups);
  }
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
