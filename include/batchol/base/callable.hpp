// The constraint on what device code is given to call.
#pragma once

#include <batchol/base/build.hpp>

namespace batchol::detail {

/// Unlike `std::invocable`, it goes through no host function, so every compiler lets it match device code.
template <class Function, class... Arguments>
concept Callable = requires(Function function, Arguments... arguments) { function(arguments...); };

}  // namespace batchol::detail
