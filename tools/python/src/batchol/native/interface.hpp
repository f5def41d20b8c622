// What a compiled module and its callers agree on. `_plan.py` and `_eager.py` pack these structs.
#pragma once

#include <cstdint>

namespace batchol::python {

inline constexpr int most_options = 6;
inline constexpr int most_operands = 8;

/// What part of a failed item's result becomes NaN.
enum class Mark : std::int64_t { none, all, lower, upper };

/// Strides count elements. A vector is one column, and a number a matrix of one element.
struct Operand {
  std::int64_t extents[3];
  std::int64_t strides[3];
  Mark mark;
};

/// All of a call that its shapes and options decide. The inputs come before the results, and `info` is the last.
struct Plan {
  /// The size of the batch. Each operand has as many items, a multiple of that, or one for all.
  std::int64_t count;
  std::int64_t operand_count;
  /// NaN stands for an option that is not set.
  double options[most_options];
  Operand operands[most_operands];
};

struct Memory {
  void* stream;
  void* scratch;
  std::int64_t scratch_bytes;
  void* operands[most_operands];
};

/// What an entry returns, unless it returns the bytes of scratch that it needs, and has done nothing.
enum Status : std::int64_t { done = 0, misuse = -1, failure = -2 };

/// A module exports one `batchol_<function>` for each of its operations.
using Entry = std::int64_t(const Plan* plan, const Memory* memory);
/// It also exports `batchol_error`, which gives the message of this thread's last `misuse` or `failure`.
using LastError = const char*();

}  // namespace batchol::python
