// Where a real number for each item goes.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include <batchol/core/pointer.hpp>
#include <batchol/core/scalar.hpp>

namespace batchol::inline BATCHOL_DETAIL_RELEASE {

/// An argument that takes a pointer, or a pointer-like object, to `R` or to `double`.
template <RealScalar R>
class RealOutput {
 public:
  constexpr RealOutput(std::nullptr_t) {}

  template <class P>
    requires std::same_as<detail::RawPointer<P>, R*> || std::same_as<detail::RawPointer<P>, double*>
  constexpr RealOutput(P&& pointer)  // NOLINT(bugprone-forwarding-reference-overload): constrained
      : data_(detail::raw_pointer(pointer)), wide_(std::same_as<detail::RawPointer<P>, double*>) {}

  __host__ __device__ void set(std::int64_t index, double value) const {
    if (wide_) {
      static_cast<double*>(data_)[index] = value;
    } else {
      static_cast<R*>(data_)[index] = static_cast<R>(value);
    }
  }

  __host__ __device__ double operator[](std::int64_t index) const {
    return wide_ ? static_cast<const double*>(data_)[index] : static_cast<const R*>(data_)[index];
  }

  /// The array from `index` on.
  [[nodiscard]] RealOutput from(std::int64_t index) const {
    RealOutput rest = *this;
    rest.data_ = static_cast<std::byte*>(data_) + index * element_bytes();
    return rest;
  }

  [[nodiscard]] const void* data() const { return data_; }
  [[nodiscard]] std::size_t element_bytes() const { return wide_ ? sizeof(double) : sizeof(R); }

 private:
  void* data_ = nullptr;
  bool wide_ = false;
};

namespace detail {

/// The `RealOutput` that goes with views of `E`.
template <Element E>
using RealOutputFor = RealOutput<Real<std::remove_const_t<E>>>;

}  // namespace detail
}  // namespace batchol::inline BATCHOL_DETAIL_RELEASE
