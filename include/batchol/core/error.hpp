// What the library throws.
#pragma once

#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>

#include <batchol/base/text.hpp>

namespace batchol {

/// A failure of the CUDA runtime or of a vendor library. Misuse throws `std::invalid_argument` instead.
class CudaError : public std::runtime_error {
 public:
  CudaError(const std::string& message, int code) : std::runtime_error(message), code_(code) {}

  /// The `cudaError_t`, or the status of the vendor library that the message names.
  [[nodiscard]] int code() const noexcept { return code_; }

 private:
  int code_;
};

namespace detail {

[[noreturn, gnu::cold, gnu::noinline]] inline void throw_misuse(std::string_view call,
                                                                std::initializer_list<Piece> pieces) {
  throw std::invalid_argument(concat("batchol::", call, ": ", join(pieces)));
}

/// Throws `std::invalid_argument` with the message `batchol::<call>: <pieces>`.
template <class... Pieces>
[[noreturn]] void reject(std::string_view call, const Pieces&... pieces) {
  throw_misuse(call, {Piece(pieces)...});
}

}  // namespace detail
}  // namespace batchol
