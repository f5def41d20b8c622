// An array for a call's scalar results.
#pragma once

#include <cstddef>
#include <cstring>
#include <vector>

#include "common/device_array.hpp"

namespace batchol::test {

/// On the host or the device, of the exact size, and filled with bytes that are no result.
template <class Value>
class Results {
 public:
  Results(std::size_t count, bool on_host) : host_(count), on_host_(on_host) {
    if (count > 0) std::memset(static_cast<void*>(host_.data()), 0x7b, sizeof(Value) * count);
    original_ = host_;
    if (!on_host) device_ = tools::DeviceArray<Value>(host_);
  }

  /// Starts as `values`, for an array that is an input as well.
  Results(const std::vector<Value>& values, bool on_host) : host_(values), original_(values), on_host_(on_host) {
    if (!on_host) device_ = tools::DeviceArray<Value>(host_);
  }

  [[nodiscard]] Value* get() const { return on_host_ ? host_.data() : device_.get(); }
  [[nodiscard]] std::vector<Value> values() const { return on_host_ ? host_ : device_.download(); }

  [[nodiscard]] bool untouched() const { return values() == original_; }
  void restore() const { device_.upload(original_); }

 private:
  mutable std::vector<Value> host_;
  std::vector<Value> original_;
  tools::DeviceArray<Value> device_;
  bool on_host_;
};

}  // namespace batchol::test
