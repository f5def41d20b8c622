// Where the lanes that factor a small matrix leave each finished column for each other.
#pragma once

#include <batchol/core/scalar.hpp>

namespace batchol::detail {

/// Like terms that are subtracted one by one are all rounded the same way. So columns from this one on take each
/// finished group of `summed_terms` columns as one sum. The rule is the same at every order, as are then the bits.
inline constexpr int first_summed_column = 16;
inline constexpr int summed_terms = 8;

/// Shared memory through which a group's lanes see each finished column. One load brings 16 bytes where a shuffle
/// brings 4. Columns take turns in the buffers, so that one barrier serves for each.
template <Scalar T, int Order>
struct alignas(16) ColumnExchange {
  static constexpr int buffers = Order > first_summed_column ? summed_terms : 2;

  T columns[buffers][Order];
};

}  // namespace batchol::detail
