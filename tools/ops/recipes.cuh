// Every operation on matrices. The tuner, the contract tests and the shared kernels follow this list.
#pragma once

#include <tuple>

#include "ops/block_tridiagonal.cuh"
#include "ops/gaussian_logpdf.cuh"
#include "ops/least_squares.cuh"
#include "ops/logdet.cuh"
#include "ops/mahalanobis.cuh"
#include "ops/poinv.cuh"
#include "ops/posv.cuh"
#include "ops/potrf.cuh"
#include "ops/potrf_backward.cuh"
#include "ops/potrf_jitter.cuh"
#include "ops/potrf_residual.cuh"
#include "ops/potrf_update.cuh"
#include "ops/potri.cuh"
#include "ops/potrs.cuh"
#include "ops/pstrf.cuh"
#include "ops/transform_reduce.cuh"
#include "ops/trsm.cuh"
#include "ops/trtri.cuh"

namespace batchol::tools {

/// Each comes after those that it is composed of.
using Recipes =
    std::tuple<PotrfRecipe, PotrfOutOfPlaceRecipe, PotrfJitterRecipe, TrsmRecipe, PotrsRecipe, PosvRecipe, TrtriRecipe,
               PotriRecipe, PoinvRecipe, LogdetRecipe, MahalanobisRecipe, PotrfResidualRecipe, TransformReduceRecipe,
               PotrfUpdateRecipe, PstrfRecipe, PotrfBackwardRecipe, LogpdfRecipe<false>, LogpdfRecipe<true>,
               LogpdfBackwardRecipe<false>, LogpdfBackwardRecipe<true>, LeastSquaresRecipe, TridiagonalPotrfRecipe,
               TridiagonalPotrsRecipe, TridiagonalPosvRecipe, TridiagonalLogdetRecipe, TridiagonalInverseRecipe>;

/// Calls `visit(recipe)` with each.
template <class Visit>
void for_each_recipe(Visit visit) {
  std::apply([&](auto... recipes) { (visit(recipes), ...); }, Recipes());
}

}  // namespace batchol::tools
