// Test matrices of different sizes, each in an allocation of its own.
#pragma once

#include <deque>
#include <vector>

#include "support/stored.hpp"

namespace batchol::test {

/// An item for each order. Where that is out of range, the item has order 2.
template <Scalar T>
std::vector<Matrices<T>> spd_items(const std::vector<int>& orders, int largest) {
  std::vector<Matrices<T>> items;
  items.reserve(orders.size());
  for (const int n : orders) items.push_back(spd_batch<T>({.n = n < 0 || n > largest ? 2 : n}));
  return items;
}

template <Scalar T>
class Ragged {
 public:
  /// The item `cramped`, if any, is given an `ld` that is one too small.
  Ragged(const std::vector<Matrices<T>>& items, const Storage& storage, bool on_host = false, int cramped = -1)
      : layout_(storage.layout), cols_(storage.whole ? items[0].cols : -1), on_host_(on_host) {
    for (const Matrices<T>& item : items) {
      const Batch<T> alone = items_.emplace_back(item, storage, on_host).view();
      pointers_.push_back(alone[0].data());
      lds_.push_back(static_cast<int>(alone.ld()) - (std::ssize(lds_) == cramped ? storage.padding + 1 : 0));
    }
    device_pointers_ = tools::DeviceArray<T*>(pointers_);
    device_lds_ = tools::DeviceArray<int>(lds_);
  }

  Stored<T>& operator[](int item) { return items_[item]; }

  [[nodiscard]] Batch<T> view(int largest) const {
    const Shape shape = {.rows = largest, .cols = cols_ < 0 ? largest : cols_, .count = items_.size()};
    T* const* pointers = on_host_ ? pointers_.data() : device_pointers_.get();
    const Batch<T> batch = layout_ == Layout::col_major ? col_major(pointers, shape) : row_major(pointers, shape);
    return batch.with_lds(on_host_ ? lds_.data() : device_lds_.get());
  }

  [[nodiscard]] Batch<T> view(int largest, const std::vector<int>& orders) {
    orders_ = orders;
    device_orders_ = tools::DeviceArray<int>(orders);
    return view(largest).with_orders(on_host_ ? orders_.data() : device_orders_.get());
  }

 private:
  Layout layout_;
  int cols_;
  bool on_host_;
  std::deque<Stored<T>> items_;
  std::vector<T*> pointers_;
  std::vector<int> lds_, orders_;
  tools::DeviceArray<T*> device_pointers_;
  tools::DeviceArray<int> device_lds_, device_orders_;
};

}  // namespace batchol::test
