// The shape and storage of a timed call.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <string_view>

#include <batchol/core/options.hpp>
#include <batchol/core/views.hpp>
#include <batchol/select/keys.hpp>

namespace batchol::tools {

/// Departures from packed column-major storage.
struct Packing {
  /// Elements added to `ld`, and before the first item.
  int padding = 0;
  int offset = 0;
  Layout layout = Layout::col_major;
  /// In place of all those, the batch index runs fastest.
  bool interleaved = false;

  bool operator==(const Packing&) const = default;

  template <Scalar T>
  [[nodiscard]] Batch<T> view(T* data, std::int64_t rows, std::int64_t cols, std::int64_t count) const {
    if (interleaved) return batchol::interleaved(data, {.rows = rows, .cols = cols, .count = count});
    T* const first = data != nullptr ? data + offset : nullptr;
    if (layout == Layout::col_major)
      return col_major(first, {.rows = rows, .cols = cols, .count = count, .ld = rows + padding});
    return row_major(first, {.rows = rows, .cols = cols, .count = count, .ld = cols + padding});
  }

  /// Enough for that view.
  [[nodiscard]] std::int64_t elements(std::int64_t rows, std::int64_t cols, std::int64_t count) const {
    return offset + count * (rows * cols + padding * (layout == Layout::col_major ? cols : rows));
  }
};

struct Case {
  std::int64_t n = 1;
  std::int64_t nrhs = 0;
  std::int64_t count = 1;
  Uplo uplo = Uplo::lower;
  Packing packing = {};
  /// One matrix serves every item of right-hand sides.
  bool shared = false;
  /// The right-hand sides are the identity, in place of noise.
  bool identity = false;
  /// The rows of the right-hand sides, and of X, if they are not `n`.
  std::int64_t m = 0;
  /// For a block tridiagonal system, its diagonal blocks of order `n`.
  std::int64_t blocks = 1;

  [[nodiscard]] std::int64_t rows() const { return m > 0 ? m : n; }
  [[nodiscard]] std::int64_t matrices() const { return shared ? 1 : count; }

  [[nodiscard]] std::string text() const {
    return detail::concat("n = ", n, blocks > 1 ? detail::concat(", blocks = ", blocks) : "",
                          nrhs > 0 ? detail::concat(", nrhs = ", nrhs) : "", ", batch = ", count);
  }
};

/// The case that a row of a table stands for.
inline Case case_of(detail::Keys keys, const detail::Cell& cell) {
  Case shape;
  for (std::size_t k = 0; k < keys.size(); ++k) {
    if (keys[k].role == detail::Role::order) shape.n = cell[k];
    if (keys[k].role == detail::Role::count) shape.count = cell[k];
    if (keys[k].name == "blocks") shape.blocks = cell[k];
    if (keys[k].name == "rows") shape.m = cell[k];
    if (keys[k].name == "nrhs") shape.nrhs = cell[k];
    const std::string_view word = keys[k].exact() ? keys[k].words[cell[k]] : "";
    if (word == "upper") shape.uplo = Uplo::upper;
    if (word == "interleaved") shape.packing.interleaved = true;
    if (word == "mixed")
      throw std::invalid_argument("mixed sizes have no rows: their steps use those of lower and upper");
  }
  return shape;
}

}  // namespace batchol::tools
