// Where a real number for each item or column comes from.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <batchol/core/pointer.hpp>
#include <batchol/core/scalar.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {

/// An argument that takes a pointer, or a pointer-like object, to `R` or to `double`, and only reads it.
template <RealScalar R>
class RealInput {
 public:
  constexpr RealInput(std::nullptr_t) {}

  template <class P, class Value = std::remove_const_t<std::remove_pointer_t<detail::RawPointer<P>>>>
    requires std::same_as<Value, R> || std::same_as<Value, double>
  constexpr RealInput(P&& pointer)  // NOLINT(bugprone-forwarding-reference-overload): constrained
      : data_(detail::raw_pointer(pointer)), wide_(std::same_as<Value, double>) {}

  __host__ __device__ R operator[](std::int64_t index) const {
    return wide_ ? static_cast<R>(static_cast<const double*>(data_)[index]) : static_cast<const R*>(data_)[index];
  }

  /// The array from `index` on.
  [[nodiscard]] RealInput from(std::int64_t index) const {
    RealInput rest = *this;
    rest.data_ = static_cast<const std::byte*>(data_) + index * element_bytes();
    return rest;
  }

  [[nodiscard]] __host__ __device__ const void* data() const { return data_; }
  [[nodiscard]] std::size_t element_bytes() const { return wide_ ? sizeof(double) : sizeof(R); }

 private:
  const void* data_ = nullptr;
  bool wide_ = false;
};

}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
