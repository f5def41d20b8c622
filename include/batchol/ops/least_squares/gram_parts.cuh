// Gram matrices in scratch, summed from parts of the rows.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>

#include <batchol/arch/hints.cuh>
#include <batchol/ops/least_squares/gram_sum.cuh>
#include <batchol/ops/least_squares/qr_parts.cuh>
#include <batchol/tile/product/generated_product.cuh>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// Each part of an item's rows has the n x (n + k) matrix X^H [X Y], as far as it is needed. The first part takes the
/// sum of all, and has further columns: the probes, and the lengths of X's columns.
template <Scalar T>
struct GramParts {
  explicit GramParts(const LeastSquaresProblem<T>& problem) : n(problem.w.rows()), cols(n + problem.w.cols()) {
    constexpr std::int64_t least_rows = 512;
    constexpr std::int64_t most_parts = 1024;
    constexpr std::int64_t most_elements = 1 << 22;
    parts.count = std::clamp<std::int64_t>(std::min(ceil_div(problem.x.rows(), least_rows), most_elements / (n * cols)),
                                           1, most_parts);
    // Parts start at whole stages, so that they are aligned as the item is.
    parts.rows_each = round_up(ceil_div(std::max<std::int64_t>(problem.x.rows(), 1), parts.count), GramShape<T>::depth);
    parts.count = std::max<std::int64_t>(ceil_div(problem.x.rows(), parts.rows_each), 1);
    parts.bytes = std::max(round_up(sizeof(T) * n * (cols + gram_probes + 1), 16), WarpQr<T>::bytes(problem));
  }

  [[nodiscard]] __host__ __device__ Matrix<T> sums(std::int64_t item, std::int64_t part = 0) const {
    return {reinterpret_cast<T*>(parts.memory(item, part)), n};
  }
  [[nodiscard]] __device__ T& length(std::int64_t item, std::int64_t col) const {
    return sums(item)(col, cols + gram_probes);
  }
  /// The columns of Y, and the probes.
  [[nodiscard]] __host__ __device__ std::int64_t right_hand_sides() const { return cols - n + gram_probes; }

  [[nodiscard]] __host__ __device__ std::int64_t tiles_down() const { return ceil_div(n, GeneratedProduct<T>::size); }
  [[nodiscard]] __host__ __device__ std::int64_t tiles() const {
    return tiles_down() * ceil_div(cols, GeneratedProduct<T>::size);
  }

  std::int64_t n, cols;
  RowParts parts = {};
};

/// The columns of [X Y] whose sums a thread has the registers for.
template <Scalar T>
inline constexpr int narrow_cols = RealScalar<T> ? 6 : 4;

/// A warp sums a part of such an item, with a row in each lane.
template <Scalar T>
__global__ void sum_narrow_parts(LeastSquaresProblem<T> problem, GramParts<T> gram) {
  constexpr int cols = narrow_cols<T>;
  constexpr int at_once = 4;
  for_each_in_grid(problem.count() * gram.parts.count * warp_size, [&](std::int64_t thread) {
    const std::int64_t item = thread / warp_size / gram.parts.count;
    const std::int64_t part = thread / warp_size % gram.parts.count;
    const Strided<const T> x = strided(problem.x[item]);
    const Strided<const T> y = strided(problem.y[item]);
    const std::int64_t end = gram.parts.end(part, problem.x.rows());
    T sums[cols][cols] = {};
    const auto for_each_sum = [&](auto visit) {
#pragma unroll
      for (int e = 0; e < cols * cols; ++e) {
        if (e / cols >= e % cols && e % cols < cols - 1 && e / cols < gram.cols) visit(e / cols, e % cols);
      }
    };
#pragma unroll 1
    for (std::int64_t top = gram.parts.begin(part) + lane_index(); top < end; top += at_once * warp_size) {
      T rows[at_once][cols];
#pragma unroll
      for (int e = 0; e < at_once * cols; ++e) {
        const std::int64_t row = top + e / cols * warp_size;
        const int col = e % cols;
        const T* const element = arch::in_global(col < gram.n ? x.from_col(col).data + row * x.row_stride
                                                              : y.from_col(col - gram.n).data + row * y.row_stride);
        rows[e / cols][col] = row < end && col < gram.cols ? *element : T(0);
      }
      for_each_sum([&](int i, int j) {
        T sum = 0;
#pragma unroll
        for (const auto& row : rows) sum = plus_product(sum, row[i], row[j]);
        sums[i][j] += sum;
      });
    }
    for_each_sum([&](int i, int j) {
      const T sum = sum_in_lanes<warp_size>(sums[i][j]);
      if (lane_index() != 0 || j >= gram.n) return;
      const Matrix<T> out = gram.sums(item, part);
      (i < gram.n ? out(i, j) : out(j, i)) = ConjugateIf{i < gram.n}(sum);
    });
  });
}

/// A block sums a part, where all of its sums fit on chip.
template <Scalar T>
__global__ void __launch_bounds__(cta_most_warps* warp_size, resident_gram_blocks<T>)
    sum_gram_parts(LeastSquaresProblem<T> problem, GramParts<T> gram) {
  const auto item = static_cast<unsigned>(blockIdx.x / gram.parts.count);
  const std::int64_t part = blockIdx.x % gram.parts.count;
  const Gram<T> sums(arch::dynamic_shared<T>(), gram_shape(problem));
  const std::int64_t top = gram.parts.begin(part);
  sum_rows(sums, problem, item, top, static_cast<int>(gram.parts.end(part, problem.x.rows()) - top));
  const int n = sums.shape().n;
#pragma unroll 1
  for (int col = warp_index(); col < gram.cols; col += warp_count()) {
    for (int row = (col < n ? col : 0) + lane_index(); row < n; row += warp_size)
      gram.sums(item, part)(row, col) = col < n ? conjugate(sums.panel()(row, col)) : sums.side(col - n, row);
  }
}

/// A block sums one tile of a part.
template <Scalar T>
__global__ void __launch_bounds__(GeneratedProduct<T>::threads)
    multiply_gram_parts(LeastSquaresProblem<T> problem, GramParts<T> gram) {
  constexpr int size = GeneratedProduct<T>::size;
  const std::int64_t item = blockIdx.x / gram.tiles() / gram.parts.count;
  const std::int64_t part = blockIdx.x / gram.tiles() % gram.parts.count;
  const std::int64_t row = blockIdx.x % gram.tiles() % gram.tiles_down() * size;
  const std::int64_t col = blockIdx.x % gram.tiles() / gram.tiles_down() * size;
  if (col > row && col + size <= gram.n) return;
  const Strided<const T> x = strided(problem.x[item]);
  const Strided<const T> y = strided(problem.y[item]);
  const auto columns_from = [&](std::int64_t first) {
    return [&, first](int j, std::int64_t k) {
      if (first + j >= gram.cols) return T(0);
      return first + j < gram.n ? x(k, first + j) : y(k, first + j - gram.n);
    };
  };
  GeneratedProduct<T>::multiply(arch::dynamic_shared<T>(), gram.parts.begin(part),
                                gram.parts.end(part, problem.x.rows()), columns_from(row), x.down, columns_from(col),
                                col < gram.n ? x.down : y.down, [&](int i, int j, T sum) {
                                  if (row + i < gram.n && col + j < gram.cols)
                                    gram.sums(item, part)(row + i, col + j) = conjugate(sum);
                                });
}

/// Launches the kernel that suits the width of [X Y].
template <Scalar T>
void sum_parts(Label name, const LeastSquaresProblem<T>& problem, const GramParts<T>& gram, const Device& device) {
  using Tile = GeneratedProduct<T>;
  const std::int64_t parts = problem.count() * gram.parts.count;
  if (gram.cols <= narrow_cols<T> && gram.n < gram.cols)
    return launch<sum_narrow_parts<T>>(name, grid_for(parts * warp_size, problem.stream), problem, gram);
  const GramShape<T> shape = gram_shape(problem);
  const std::size_t bytes = shape.bytes(2);
  if (fits_device<sum_gram_parts<T>>(device, bytes) && gram.parts.rows_each <= std::numeric_limits<int>::max() / 2) {
    return launch<sum_gram_parts<T>>(name, {parts, gram_threads(shape, bytes, parts, device), bytes, problem.stream},
                                     problem, gram);
  }
  launch<multiply_gram_parts<T>>(name, {parts * gram.tiles(), Tile::threads, Tile::shared_bytes, problem.stream},
                                 problem, gram);
}

/// The parts that a thread adds up.
inline constexpr int gram_fan_in = 32;

/// An item has `groups` of sums that lie `spacing` parts apart. With one group, it gets its ridge and its probes.
template <Scalar T>
__global__ void add_gram_parts(LeastSquaresProblem<T> problem, GramParts<T> gram, std::int64_t spacing,
                               std::int64_t groups) {
  const std::int64_t elements = gram.n * gram.cols;
  for_each_in_grid(problem.count() * groups * elements, [&](std::int64_t index) {
    const std::int64_t item = index / elements / groups;
    const std::int64_t first = index / elements % groups * gram_fan_in * spacing;
    const std::int64_t row = index % gram.n;
    const std::int64_t col = index % elements / gram.n;
    if (row < col && col < gram.n) return;
    T sum = 0;
#pragma unroll 8
    for (int k = 0; k < gram_fan_in; ++k)
      sum += first + k * spacing < gram.parts.count ? gram.sums(item, first + k * spacing)(row, col) : T(0);
    const bool finishes_diagonal = groups == 1 && row == col;
    if (finishes_diagonal) sum += static_cast<Real<T>>(problem.ridge_of(item));
    gram.sums(item, first)(row, col) = sum;
    if (!finishes_diagonal) return;
    const Real<T> length = GramCheck<T>::length(real_part(sum));
    gram.length(item, row) = length;
    for (int probe = 0; probe < gram_probes; ++probe)
      gram.sums(item)(row, gram.cols + probe) = length * probe_element<Real<T>>(probe, static_cast<int>(row));
  });
}

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
