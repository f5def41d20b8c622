// Keeps large host functions out of the source files that never call them.
#pragma once

#include <batchol/base/build.hpp>

namespace batchol::detail {

/// The type of a template parameter that changes nothing. nvcc compiles an inline function's body three times, with
/// all that it instantiates, in every source file; a template's body only where it is used.
enum Lazy { lazily };

}  // namespace batchol::detail
