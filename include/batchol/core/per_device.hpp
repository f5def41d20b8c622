// A value that is computed once for each GPU.
#pragma once

#include <atomic>
#include <concepts>
#include <forward_list>
#include <mutex>

namespace batchol::detail {

/// Any thread may ask. Once a value exists, asking takes no lock and allocates nothing.
template <class Value>
class PerDevice {
 public:
  /// The value for `key`, from `make()` if there is none yet. If `make` throws, the next caller tries again.
  template <std::invocable Make>
  const Value& get(int key, Make make) {
    if (const Value* known = find(key)) return *known;
    const std::scoped_lock lock(mutex_);
    if (const Value* known = find(key)) return *known;
    const Entry& entry = entries_.emplace_front(Entry{key, make(), newest_.load(std::memory_order_relaxed)});
    newest_.store(&entry, std::memory_order_release);
    return entry.value;
  }

 private:
  struct Entry {
    int key;
    Value value;
    const Entry* older;
  };

  const Value* find(int key) const {
    for (const Entry* entry = newest_.load(std::memory_order_acquire); entry != nullptr; entry = entry->older) {
      if (entry->key == key) return &entry->value;
    }
    return nullptr;
  }

  std::atomic<const Entry*> newest_ = nullptr;
  std::forward_list<Entry> entries_;
  std::mutex mutex_;
};

}  // namespace batchol::detail
