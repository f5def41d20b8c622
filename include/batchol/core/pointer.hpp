// Raw pointers and pointer-like objects, taken alike.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include <batchol/base/build.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {
namespace detail {

template <class T>
constexpr T* raw_pointer(T* pointer) {
  return pointer;
}

template <class P>
  requires std::is_pointer_v<decltype(std::declval<const P&>().get())>
constexpr auto raw_pointer(const P& pointer) {
  return pointer.get();
}

template <class P>
using RawPointer = decltype(raw_pointer(std::declval<P&>()));

/// The first address from `bytes` on that is a multiple of `Alignment`.
template <class T, std::size_t Alignment = alignof(T)>
T* aligned_in(std::byte* bytes) {
  return reinterpret_cast<T*>(bytes + -reinterpret_cast<std::uintptr_t>(bytes) % Alignment);
}

}  // namespace detail

/// An argument that takes a `T*`, or an object whose `get()` gives one, such as `thrust::device_vector::data()`.
template <class T>
class Pointer {
 public:
  constexpr Pointer(std::nullptr_t) {}
  constexpr Pointer(T* pointer) : pointer_(pointer) {}

  template <class P>
    requires std::is_class_v<P> && std::convertible_to<detail::RawPointer<P>, T*>
  constexpr Pointer(const P& pointer) : pointer_(pointer.get()) {}

  [[nodiscard]] constexpr T* get() const { return pointer_; }

 private:
  T* pointer_ = nullptr;
};

}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
