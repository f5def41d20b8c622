// The solves and the inverse beside cuSOLVER and cuBLAS, and the variants of potrf beside potrf.
#pragma once

#include <cstdint>
#include <set>
#include <string_view>
#include <vector>

#include <batchol/ops/potrf/grid.hpp>

#include "comparison.hpp"
#include "ops/posv.cuh"
#include "ops/potrf_jitter.cuh"
#include "ops/potri.cuh"
#include "timer.cuh"
#include "timing/cusolver_peer.hpp"
#include "timing/workload.cuh"

namespace batchol::bench {

/// Orders 4 to 512, each with a batch of 128 and with the grid's largest.
template <Scalar T, class Visit>
void for_each_solve_cell(Visit visit) {
  for (std::int64_t n = 4; n <= 512; n *= 2) {
    std::int64_t largest = 0;
    for (const std::int64_t batch : detail::potrf_grid_batches) {
      if (detail::fits_potrf_grid(n, batch, sizeof(T))) largest = batch;
    }
    visit(n, largest);
    visit(n, 128);
  }
}

template <Scalar T>
class SolveBench {
 public:
  SolveBench(const Timer& timer, std::vector<Comparison>& rows) : timer_(timer), rows_(rows) {}

  void measure(std::int64_t n, std::int64_t batch) const {
    using namespace tools;
    const Case one = {.n = n, .nrhs = 1, .count = batch};
    record<PotrsRecipe>(
        "potrs 1", one, "potrsBatched",
        theirs<PotrsRecipe>(one, [&](const auto& l, const auto& b, int* info) { cusolver_potrs(n, l, b, info); }));
    record<PosvRecipe>("posv 1", one, "potrfBatched + potrsBatched",
                       theirs<PosvRecipe>(one, [&](const auto& a, const auto& b, int* info) {
                         cusolver_potrf(n, a, info);
                         cusolver_potrs(n, a, b, info);
                       }));
    for (const std::int64_t nrhs : std::set<std::int64_t>{4, 32, n}) {
      const Case many = {.n = n, .nrhs = nrhs, .count = batch};
      record<PotrsRecipe>("potrs 4 32 n", many, "2 trsmBatched", their_solves(many));
    }
    const Case inverse = {.n = n, .nrhs = n, .count = batch, .identity = true};
    record<PotriRecipe>("potri", inverse, "2 trsmBatched on I", their_solves(inverse));
  }

  /// What fusing the solve, leaving the input alone, and standing ready to retry, each add to potrf.
  void measure_variants(std::int64_t n, std::int64_t batch) const {
    using namespace tools;
    const Case plain = {.n = n, .count = batch};
    Workload<PotrfRecipe, T> workload;
    workload.prepare(plain);
    const double in_place = timer_.time_call(workload);
    const double apart = record<PotrfOutOfPlaceRecipe>("potrf out of place", plain, "potrf", in_place);
    if (batch > 128) record<PotrfJitterRecipe>("potrf_jitter", plain, "potrf out of place", apart);
    if (n <= 32) record<PosvRecipe>("posv 1", {.n = n, .nrhs = 1, .count = batch}, "potrf", in_place);
  }

 private:
  /// Returns batchol's time.
  template <tools::Recipe R>
  double record(std::string_view subject, const tools::Case& shape, std::string_view against,
                double against_microseconds) const {
    tools::Workload<R, T> workload;
    workload.prepare(shape);
    rows_.push_back({subject, against, scalar_name<T>, shape.n, shape.nrhs, shape.count, workload.choice(),
                     timer_.time_call(workload), against_microseconds});
    return rows_.back().microseconds;
  }

  /// The time of `work(square items, right-hand sides, info)`, on arrays of pointers.
  template <tools::Recipe R, class Work>
  double theirs(const tools::Case& shape, Work work) const {
    tools::Workload<R, T> workload;
    workload.prepare(shape);
    const tools::Operands<T> x = workload.operands();
    const tools::DeviceArray<T*> squares = tools::pointers_to(R::signature.a != tools::Use::none ? x.a : x.l);
    const tools::DeviceArray<T*> rhs = tools::pointers_to(x.b);
    return timer_.time_on("the vendor, " + shape.text(), workload, [&] { work(squares, rhs, x.info); });
  }

  [[nodiscard]] double their_solves(const tools::Case& shape) const {
    const auto n = static_cast<int>(shape.n);
    const auto nrhs = static_cast<int>(shape.nrhs);
    return theirs<tools::PotrsRecipe>(shape, [&](const auto& l, const auto& b, int* /*info*/) {
      for (const cublasOperation_t operation : {CUBLAS_OP_N, CUBLAS_OP_C}) {
        cublas_.trsm_batched<T>({CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, operation, n, nrhs, n, n}, l.get(), b.get(),
                                static_cast<int>(b.size()));
      }
    });
  }

  const Timer& timer_;
  std::vector<Comparison>& rows_;
  detail::Cublas cublas_{cudaStreamLegacy};
};

}  // namespace batchol::bench
