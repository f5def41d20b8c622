// Test matrices laid out in memory, in any storage form that a view can describe.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <ostream>
#include <vector>

#include <batchol/core/options.hpp>
#include <batchol/core/views.hpp>

#include "common/device_array.hpp"
#include "support/matrices.hpp"
#include "support/testing.hpp"

namespace batchol::test {

struct Storage {
  Uplo uplo = Uplo::lower;
  Layout layout = Layout::col_major;
  /// Elements added to `ld`, between items, and before the first item.
  int padding = 0;
  int gap = 0;
  int offset = 0;
  /// A pointer array, with the items in memory in reverse order.
  bool pointers = false;
  /// What lies outside the named triangle: NaN shows a read, and a finite number shows a write.
  bool finite_filler = false;
  /// All elements are stored, and not only the triangle.
  bool whole = false;
  /// The batch index runs fastest, with `gap` added to the pitch. It excludes the other oddities.
  bool interleaved = false;

  friend std::ostream& operator<<(std::ostream& out, const Storage& s) {
    return out << (s.uplo == Uplo::lower ? "lower, " : "upper, ") << (s.layout == Layout::col_major ? "col" : "row")
               << "_major, padding " << s.padding << ", gap " << s.gap << ", offset " << s.offset
               << (s.pointers ? ", pointers" : "") << (s.interleaved ? ", interleaved" : "")
               << (s.finite_filler ? ", finite filler" : "");
  }
};

inline const std::vector<Storage> both_triangles = {{.uplo = Uplo::lower}, {.uplo = Uplo::upper}};

template <Scalar T>
struct Factored {
  Matrices<T> l;
  std::vector<int> info;
};

/// The memory ends with the last element, so that a sanitizer sees any access past it.
template <Scalar T>
class Stored {
 public:
  Stored(const Matrices<T>& matrices, const Storage& storage, bool on_host = false, bool with_info = true)
      : size_{matrices.n, matrices.count, matrices.cols},
        storage_(storage),
        on_host_(on_host),
        info_(with_info ? size_.count : 0, unwritten) {
    const T filler = storage.finite_filler ? T(-777) : T(not_a_number<T>);
    memory_.assign(matrices.elements.empty() ? storage.offset : start(storage.pointers ? 0 : size_.count - 1) + span(),
                   filler);
    if (storage.interleaved && !matrices.elements.empty())
      memory_.assign(pitch() * size_.n * size_.cols - storage.gap, filler);
    for_each_element([&](int item, int i, int j, std::size_t at) {
      memory_[at] = as_stored(matrices.elements[(std::size_t{1} * item * size_.cols + j) * size_.n + i]);
    });
    original_ = memory_;
    if (!on_host) {
      device_memory_ = tools::DeviceArray<T>(memory_);
      device_info_ = tools::DeviceArray<int>(info_);
    }
    if (storage.pointers) {
      for (int item = 0; item < size_.count; ++item) pointers_.push_back(data() + start(item));
      if (!on_host) device_pointers_ = tools::DeviceArray<T*>(pointers_);
    }
  }

  [[nodiscard]] Batch<T> view() {
    if (storage_.interleaved)
      return interleaved(data(), {.rows = size_.n, .cols = size_.cols, .count = size_.count, .stride = pitch()});
    Shape shape{.rows = size_.n, .cols = size_.cols, .count = size_.count, .ld = ld()};
    const auto make = [&](auto* p) {
      return storage_.layout == Layout::col_major ? col_major(p, shape) : row_major(p, shape);
    };
    if (storage_.pointers) return make(on_host_ ? pointers_.data() : device_pointers_.get());
    shape.stride = stride();
    return make(data() + storage_.offset);
  }

  [[nodiscard]] int* info() { return on_host_ ? info_.data() : device_info_.get(); }

  /// Puts the input back, and spoils `info`.
  void restore() const {
    device_memory_.upload(original_);
    device_info_.upload(std::vector(info_.size(), unwritten));
  }

  /// Whether nothing at all has been written.
  [[nodiscard]] bool untouched() {
    fetch();
    return is_original(memory_) && info_ == std::vector(info_.size(), unwritten);
  }

  /// Reads the factors back, and checks that all else in the memory is as it was.
  [[nodiscard]] Factored<T> result() {
    fetch();
    Factored<T> factored{Matrices<T>(size_), info_};
    std::vector<T> rest = memory_;
    for_each_element([&](int item, int i, int j, std::size_t at) {
      factored.l(item, i, j) = as_stored(memory_[at]);
      rest[at] = original_[at];
    });
    CHECK_MESSAGE(is_original(rest), "memory outside the named triangle was written");
    return factored;
  }

 private:
  static constexpr int unwritten = -99;

  [[nodiscard]] T* data() { return on_host_ ? memory_.data() : device_memory_.get(); }
  [[nodiscard]] std::size_t pitch() const { return size_.count + storage_.gap; }
  [[nodiscard]] std::size_t lines() const { return storage_.layout == Layout::col_major ? size_.cols : size_.n; }
  [[nodiscard]] std::size_t ld() const { return size_.n + size_.cols - lines() + storage_.padding; }
  [[nodiscard]] std::size_t span() const { return ld() * lines() - storage_.padding; }
  [[nodiscard]] std::size_t stride() const { return ld() * lines() + storage_.gap; }
  [[nodiscard]] std::size_t start(int item) const {
    return storage_.offset + stride() * (storage_.pointers ? size_.count - 1 - item : item);
  }
  [[nodiscard]] T as_stored(T x) const { return storage_.uplo == Uplo::lower ? x : detail::conjugate(x); }

  [[nodiscard]] bool is_original(const std::vector<T>& memory) const {
    return memory.empty() ||
           std::memcmp(static_cast<const void*>(memory.data()), original_.data(), sizeof(T) * memory.size()) == 0;
  }

  void fetch() {
    if (on_host_) return;
    memory_ = device_memory_.download();
    info_ = device_info_.download();
  }

  /// Visits each stored (i, j), and the place in memory of it or of its mirror image.
  template <class Visit>
  void for_each_element(Visit visit) const {
    const bool down = (storage_.uplo == Uplo::lower) == (storage_.layout == Layout::col_major);
    for (int item = 0; item < size_.count; ++item) {
      for (int j = 0; j < size_.cols; ++j) {
        for (int i = storage_.whole ? 0 : j; i < size_.n; ++i) {
          const std::size_t within = down ? i + j * ld() : i * ld() + j;
          visit(item, i, j, storage_.interleaved ? item + pitch() * within : start(item) + within);
        }
      }
    }
  }

  Size size_;
  Storage storage_;
  bool on_host_;
  std::vector<T> memory_, original_;
  std::vector<int> info_;
  std::vector<T*> pointers_;
  tools::DeviceArray<T> device_memory_;
  tools::DeviceArray<int> device_info_;
  tools::DeviceArray<T*> device_pointers_;
};

}  // namespace batchol::test
