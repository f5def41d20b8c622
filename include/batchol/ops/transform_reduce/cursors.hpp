// Walks through a matrix's elements in equal steps, with no division on the way.
#pragma once

#include <cstdint>

#include <batchol/core/scalar.hpp>
#include <batchol/core/strided.hpp>

namespace batchol::detail {

/// An element, and where it lies.
template <Scalar T>
struct Fetched {
  T value;
  std::int64_t line, along;
};

/// For elements that are evenly spaced, and whose place nobody asks for.
template <Scalar T>
struct EvenCursor {
  const T* first;
  std::int64_t jump;
  std::int64_t offset = 0;

  __host__ __device__ Fetched<T> next() { return {first[(offset += jump) - jump], 0, 0}; }
};

/// Which part of each line a `LineCursor` takes.
enum class LinePart { all, diagonal, from_diagonal, to_diagonal };

/// For a matrix whose columns are the lines in memory, each `length` long. A triangle is folded into a rectangle: its
/// longest line is followed by its shortest, and so on, which makes rows of `length + 1`.
template <Scalar T>
class LineCursor {
 public:
  __host__ __device__ LineCursor(Strided<const T> lines, std::int64_t length, LinePart part, std::int64_t first,
                                 int step)
      : lines_(lines),
        part_(part),
        width_(part == LinePart::diagonal ? 1 : length + static_cast<int>(part != LinePart::all)),
        row_(first / width_),
        place_(first - row_ * width_),
        rows_in_step_(width_ > step ? 0 : step / static_cast<int>(width_)),
        places_in_step_(step - rows_in_step_ * static_cast<int>(width_)) {}

  __host__ __device__ Fetched<T> next() {
    std::int64_t line = row_;
    std::int64_t along = part_ == LinePart::all ? place_ : place_ + row_;
    if (part_ >= LinePart::from_diagonal) {
      // An order fits an int.
      const int last = static_cast<int>(width_) - 2;
      const auto row = static_cast<int>(row_);
      const auto place = static_cast<int>(place_);
      const int folded_line = place > last - row ? last - row : row;
      const int folded_along = place > last - row ? place - 1 : place + row;
      line = part_ == LinePart::to_diagonal ? last - folded_line : folded_line;
      along = part_ == LinePart::to_diagonal ? last - folded_along : folded_along;
    }
    place_ += places_in_step_;
    row_ += rows_in_step_ + (place_ >= width_ ? 1 : 0);
    place_ -= place_ >= width_ ? width_ : 0;
    return {lines_(along, line), line, along};
  }

 private:
  Strided<const T> lines_;
  LinePart part_;
  std::int64_t width_, row_, place_;
  int rows_in_step_, places_in_step_;
};

}  // namespace batchol::detail
