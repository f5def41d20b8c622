// A value that is computed once for each GPU.
#pragma once

#include <atomic>
#include <concepts>
#include <mutex>

#include <batchol/base/build.hpp>

namespace batchol::detail {

/// Any thread may ask. Once a value exists, asking takes no lock and allocates nothing. Values are never destroyed, so
/// that the destructors of globals can use them.
template <class Value>
class PerDevice {
 public:
  /// The value for `key`, or null if there is none yet.
  [[nodiscard]] const Value* find(int key) const {
    for (const Entry* entry = newest_.load(std::memory_order_acquire); entry != nullptr; entry = entry->older) {
      if (entry->key == key) return &entry->value;
    }
    return nullptr;
  }

  /// The value for `key`, from `make()` if there is none yet. If `make` throws, the next caller tries again.
  template <std::invocable Make>
  const Value& get(int key, Make make) {
    if (const Value* known = find(key)) return *known;
    const std::scoped_lock lock(mutex_);
    if (const Value* known = find(key)) return *known;
    const Entry* const entry = new Entry{key, make(), newest_.load(std::memory_order_relaxed)};
    newest_.store(entry, std::memory_order_release);
    return entry->value;
  }

 private:
  struct Entry {
    int key;
    Value value;
    const Entry* older;
  };

  std::atomic<const Entry*> newest_ = nullptr;
  std::mutex mutex_;
};

}  // namespace batchol::detail
