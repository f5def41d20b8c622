// What the collectives take a matrix from.
#pragma once

#include <batchol/core/scalar.hpp>

namespace batchol::device {

/// Gives the element (`row`, `col`): a `Matrix`, or a function that works it out. It is asked once for each element
/// that is needed, by one of the threads, so it may not synchronise.
template <class Source, class T>
concept ElementSource = Scalar<T> && requires(Source source, int index) { T(source(index, index)); };

}  // namespace batchol::device
