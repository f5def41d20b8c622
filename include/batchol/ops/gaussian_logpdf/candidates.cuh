// The kernels that automatic selection has for gaussian_logpdf and its gradient.
#pragma once

#include <batchol/ops/gaussian_logpdf/backward_warp_tasks.cuh>
#include <batchol/ops/gaussian_logpdf/composed.cuh>
#include <batchol/ops/gaussian_logpdf/tiny.cuh>
#include <batchol/ops/gaussian_logpdf/warp_tasks.cuh>
#include <batchol/select/registry.hpp>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

template <Scalar T>
struct Candidates<GaussianLogpdf, T> : WithoutTables {
  static constexpr auto choices() { return ChoiceList<Tiny, WarpTasks, Composed>{}; }
};

template <Scalar T>
struct Candidates<GaussianLogpdfBackward, T> : Candidates<GaussianLogpdf, T> {};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
