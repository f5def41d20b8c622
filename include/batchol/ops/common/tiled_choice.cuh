// What the `Tiled` and `TiledFma` kernels of all operations share.
#pragma once

#include <type_traits>

#include <batchol/select/families.hpp>
#include <batchol/tile/solve/slab.cuh>

namespace batchol::detail {

template <class Choice, Scalar T>
struct SlabFor {};
template <int Warps, int Width, Scalar T>
struct SlabFor<Tiled<Warps, Width>, T> : std::type_identity<Slab<T, Warps, Width, Units::tensor_cores>> {};
template <int Warps, int Width, Scalar T>
struct SlabFor<TiledFma<Warps, Width>, T> : std::type_identity<Slab<T, Warps, Width, Units::fma>> {};

template <class Choice>
concept TiledChoice = requires { typename SlabFor<Choice, float>::type; };

}  // namespace batchol::detail
