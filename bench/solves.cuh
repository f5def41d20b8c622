// The solves and the inverse beside cuSOLVER and cuBLAS, and the variants of potrf beside potrf.
#pragma once

#include <cstdint>
#include <set>
#include <string_view>
#include <vector>

#include <batchol/ops/potrf/grid.hpp>
#include <batchol/potrf_jitter.cuh>

#include "common/cusolver_peer.hpp"
#include "common/solve_workload.cuh"
#include "comparison.hpp"
#include "timer.cuh"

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

  void measure(std::int64_t n, std::int64_t batch) {
    prepare(n, 1, batch);
    record<Potrs>("potrs 1", "potrsBatched", time<Potrs>("potrsBatched", [&] { their_potrs(factors_); }));
    record<Posv>("posv 1", "potrfBatched + potrsBatched", time<Posv>("cuSOLVER", [&] {
                   tools::cusolver_potrf(n, matrices_, workload_.info());
                   their_potrs(matrices_);
                 }));
    for (const std::int64_t nrhs : std::set<std::int64_t>{4, 32, n}) {
      prepare(n, nrhs, batch);
      record<Potrs>("potrs 4 32 n", "2 trsmBatched", time<Potrs>("trsmBatched", [&] { their_solves(); }));
    }
    prepare(n, n, batch, tools::Variety::identity);
    record<Potri>("potri", "2 trsmBatched on I", time<Potrs>("trsmBatched", [&] { their_solves(); }));
  }

  /// What fusing the solve, leaving the input alone, and standing ready to retry, each add to potrf.
  void measure_variants(std::int64_t n, std::int64_t batch) {
    tools::PotrfWorkload<T> plain;
    plain.prepare(n, batch, Uplo::lower);
    const Batch<T> l = plain.matrices();
    const tools::DeviceArray<double> jitter(batch);
    const auto factor = [&](auto restore, auto work) {
      return timer_.time("potrf", restore, work, [&] { return plain.is_right(); });
    };
    const auto spoil = [&] {
      tools::check_cuda(cudaMemsetAsync(l[0].data(), 0xff, sizeof(T) * batch * l.stride()), "clearing");
    };
    const double in_place = factor([&] { plain.restore(); }, [&] { potrf(l, plain.info()); });
    const double apart = factor(spoil, [&] { potrf(plain.original(), l, plain.info()); });
    const double jittered = factor(spoil, [&] { potrf_jitter(plain.original(), l, plain.info(), jitter); });

    const std::string_view choice = potrf_explain(l, nullptr).choice;
    rows_.push_back({"potrf out of place", "potrf", scalar_name<T>, n, 0, batch, choice, apart, in_place});
    if (batch > 128)
      rows_.push_back({"potrf_jitter", "potrf out of place", scalar_name<T>, n, 0, batch, choice, jittered, apart});
    if (n > 32) return;
    prepare(n, 1, batch);
    record<Posv>("posv 1", "potrf", in_place);
  }

 private:
  void prepare(std::int64_t n, std::int64_t nrhs, std::int64_t batch, tools::Variety variety = tools::Variety::plain) {
    workload_.prepare(n, nrhs, batch, variety);
    factors_ = tools::pointers_to(workload_.factors());
    matrices_ = tools::pointers_to(workload_.matrices());
    sides_ = tools::pointers_to(workload_.sides());
  }

  template <class Op, class Work>
  double time(std::string_view who, Work work) {
    const Batch<T> b = workload_.sides();
    return timer_.time(
        detail::concat(who, ": ", scalar_name<T>, ", n = ", b.rows(), ", nrhs = ", b.cols(), ", batch = ", b.count()),
        [&] { workload_.template restore<Op>(); }, work, [&] { return workload_.template is_right<Op>(); });
  }

  template <class Op>
  void record(std::string_view subject, std::string_view against, double against_microseconds) {
    const Batch<T> b = workload_.sides();
    rows_.push_back({subject, against, scalar_name<T>, b.rows(), b.cols(), b.count(),
                     tools::solve_call<Op, T>(b.rows(), b.cols(), b.count(), false, {}).explain().choice,
                     time<Op>(Op::name, [&] { workload_.template run<Op>({}); }), against_microseconds});
  }

  void their_potrs(const tools::DeviceArray<T*>& factors) const {
    tools::cusolver_potrs(workload_.sides().rows(), factors, sides_, workload_.info());
  }

  void their_solves() const {
    const auto n = static_cast<int>(workload_.sides().rows());
    const auto nrhs = static_cast<int>(workload_.sides().cols());
    for (const cublasOperation_t operation : {CUBLAS_OP_N, CUBLAS_OP_C}) {
      cublas_.trsm_batched<T>({CUBLAS_SIDE_LEFT, CUBLAS_FILL_MODE_LOWER, operation, n, nrhs, n, n}, factors_.get(),
                              sides_.get(), static_cast<int>(sides_.size()));
    }
  }

  const Timer& timer_;
  std::vector<Comparison>& rows_;
  tools::SolveWorkload<T> workload_;
  tools::DeviceArray<T*> factors_, matrices_, sides_;
  detail::Cublas cublas_{detail::current_device().ordinal, nullptr};
};

}  // namespace batchol::bench
