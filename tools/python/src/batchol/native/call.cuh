// A call from Python, as views and options.
#pragma once

#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <utility>

#include <cuda/std/array>
#include <cuda/std/mdspan>

#include <batchol/batchol.cuh>

#include "interface.hpp"

namespace batchol::python {

template <class P>
concept Policy = std::same_as<P, Automatic> || std::same_as<P, Host>;

template <Scalar T>
class Call {
 public:
  Call(const Plan& plan, const Memory& memory) : plan_(plan), memory_(memory) {}

  [[nodiscard]] std::int64_t count() const { return plan_.count; }
  [[nodiscard]] const Operand& operand(int index) const { return plan_.operands[index]; }

  [[nodiscard]] Batch<T> matrices(int index) const {
    using Extents = cuda::std::dextents<std::int64_t, 3>;
    const auto& [extents, strides, mark] = operand(index);
    const cuda::std::layout_stride::mapping<Extents> mapping(Extents(extents[0], extents[1], extents[2]),
                                                             cuda::std::to_array(strides));
    return view(cuda::std::mdspan(static_cast<T*>(memory_.operands[index]), mapping));
  }
  [[nodiscard]] Real<T>* reals(int index) const { return static_cast<Real<T>*>(memory_.operands[index]); }
  [[nodiscard]] int* integers(int index) const { return static_cast<int*>(memory_.operands[index]); }
  [[nodiscard]] int last() const { return static_cast<int>(plan_.operand_count) - 1; }
  [[nodiscard]] int* info() const { return integers(last()); }

  /// The items of the first operand that each item of the batch has.
  [[nodiscard]] std::int64_t blocks() const { return operand(0).extents[0] / count(); }

  /// Adds what all operations take. The first option of each is `upper`.
  template <class Own = Options>
  [[nodiscard]] Own with_common(Own options = {}) const {
    options.uplo = option<bool>(0) ? Uplo::upper : Uplo::lower;
    options.stream = static_cast<cudaStream_t>(memory_.stream);
    return options;
  }
  template <std::regular Value>
  [[nodiscard]] Value option(int index) const {
    return static_cast<Value>(plan_.options[index]);
  }
  template <std::regular Value>
  [[nodiscard]] std::optional<Value> optional(int index) const {
    return std::isnan(plan_.options[index]) ? std::nullopt : std::optional(option<Value>(index));
  }

  /// Sets `scratch` to the caller's memory, if that has `bytes`.
  [[nodiscard]] bool lend(Scratch& scratch, std::size_t bytes) {
    if (std::cmp_greater(bytes, memory_.scratch_bytes)) lacking_ = static_cast<std::int64_t>(bytes);
    scratch = Scratch(memory_.scratch, bytes);
    return lacking_ == 0;
  }
  /// The bytes that `lend` was asked for in vain, or 0.
  [[nodiscard]] std::int64_t lacking() const { return lacking_; }

 private:
  Plan plan_;
  Memory memory_;
  std::int64_t lacking_ = 0;
};

}  // namespace batchol::python
