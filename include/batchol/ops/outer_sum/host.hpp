// Sums of outer products in plain C++, on host memory.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include <batchol/base/integer.hpp>
#include <batchol/host/rows.hpp>
#include <batchol/ops/outer_sum/problem.hpp>

namespace batchol::detail {

/// A square block of a sum, with a row in each lane.
template <Scalar T>
class OuterBlock {
 public:
  static constexpr int size = 16;
  /// The terms that lie on the stack at a time.
  static constexpr int depth = 64;

  OuterBlock() = default;

  /// The sum of the terms from `first` on, for the block at (`top`, `left`).
  OuterBlock(const OuterSum<T>& problem, const typename OuterSum<T>::Item& item, int top, int left,
             std::int64_t first) {
    const auto terms = static_cast<int>(std::min<std::int64_t>(problem.terms() - first, depth));
    const int rows = std::min(round_up(item.n - top, lanes), size);
    const int cols = std::min(round_up(item.n - left, host_sums<T>), size);
    HostLanes<T> down[size / lanes][depth];
    T across[depth][size];
    for (int k = 0; k < terms; ++k) {
      const auto u = vector<true>(problem, item, first + k);
      const auto v = vector<false>(problem, item, first + k);
      for (int row = 0; row < rows; ++row) down[row / lanes][k].set(row % lanes, u(top + row));
      for (int col = 0; col < cols; ++col) across[k][col] = v(left + col);
    }
    for (int row = 0; row < rows; row += lanes) {
      for (int col = 0; col < cols && left + col < top + row + lanes; col += host_sums<T>) {
        const HostSums<T> sums = sums_of_products(down[row / lanes], 0, terms,
                                                  [&](int e, int k) { return HostLanes<T>::all(across[k][col + e]); });
        std::copy(sums.begin(), sums.end(), &sums_[row / lanes * size + col]);
      }
    }
  }

  T operator()(int row, int col) const { return sums_[row / lanes * size + col][row % lanes]; }

  OuterBlock& operator+=(const OuterBlock& other) {
    for (int e = 0; e < size / lanes * size; ++e) sums_[e] = sums_[e] + other.sums_[e];
    return *this;
  }
  OuterBlock operator+(const OuterBlock& other) const { return OuterBlock(*this) += other; }

 private:
  static constexpr int lanes = HostLanes<T>::count;

  /// One side of a term, as a function of the row.
  template <bool Left>
  static auto vector(const OuterSum<T>& problem, const typename OuterSum<T>::Item& item, std::int64_t term) {
    const std::int64_t col = term >> problem.doubling();
    const bool is_u = problem.template is_of_u<Left>(term);
    return [column = (is_u ? item.u : item.v).from_col(col), end = problem.rows_of(item, is_u, col),
            weight = item.weights[col]](int row) {
      return row < end ? OuterSum<T>::template weighed<Left>(column(row, 0), weight) : T(0);
    };
  }

  std::array<HostLanes<T>, size / lanes * size> sums_ = {};
};

template <Scalar T>
void sum_outer_products_on_host(const OuterSum<T>& problem) {
  using Block = OuterBlock<T>;
  const std::int64_t runs = ceil_div(problem.terms(), Block::depth);
  for (std::int64_t index = 0; index < problem.count(); ++index) {
    const typename OuterSum<T>::Item item = problem.item(index);
    for (int top = 0; top < item.n; top += Block::size) {
      for (int left = 0; left <= top; left += Block::size) {
        const auto run = [&](std::int64_t k) { return Block(problem, item, top, left, k * Block::depth); };
        const Block block = runs == 1 ? run(0) : pairwise_sum(0, runs, run);
        for (int row = top; row < std::min(top + Block::size, item.n); ++row) {
          for (int col = left; col < std::min(left + Block::size, row + 1); ++col)
            problem.finish(item, row, col, block(row - top, col - left));
        }
      }
    }
  }
}

}  // namespace batchol::detail
