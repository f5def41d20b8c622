// The two expressions of a call of `transform_reduce`, and the functions that they may use without a namespace.
#pragma once

#include <cstdint>

#include "call.cuh"

#ifdef BATCHOL_REDUCE
namespace batchol::python::expressions {

using cuda::std::abs;
using cuda::std::imag;
using cuda::std::max;
using cuda::std::min;
using cuda::std::norm;
using cuda::std::real;

template <RealScalar R>
struct Reduce {
  __host__ __device__ R operator()(R a, R b) const { return BATCHOL_REDUCE; }
};

template <Scalar T>
struct Transform {
  __host__ __device__ Real<T> operator()(T x, Position position) const {
    [[maybe_unused]] const std::int64_t row = position.row;
    [[maybe_unused]] const std::int64_t col = position.col;
    return BATCHOL_TRANSFORM;
  }
};

}  // namespace batchol::python::expressions
#endif
