// Batches of mixed sizes, beside batches of one size and beside MAGMA.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <random>
#include <vector>

#include "comparison.hpp"
#include "magma.hpp"
#include "ops/potrf_residual.cuh"
#include "timer.cuh"
#include "timing/workload.cuh"

namespace batchol::bench {

/// Packed covariance matrices of the given orders, one after another.
template <Scalar T>
class MixedWorkload {
 public:
  explicit MixedWorkload(const std::vector<int>& orders)
      : orders_(orders), largest_(std::ranges::max(orders)), info_(orders.size()), residuals_(orders.size()) {
    std::size_t elements = 0;
    for (const int n : orders) elements += std::size_t{1} * n * n;
    for (Copy* copy : {&original_, &working_}) {
      copy->elements = tools::DeviceArray<T>(elements);
      std::vector<T*> items = {copy->elements.get()};
      for (std::size_t item = 1; item < orders.size(); ++item)
        items.push_back(items.back() + orders[item - 1] * orders[item - 1]);
      copy->items = tools::DeviceArray<T*>(items);
    }
    launch<tools::fill_covariances<T>>("fill", {.blocks = 2048, .threads = tools::workload_threads}, view(original_));
  }

  [[nodiscard]] Batch<T> matrices() const { return view(working_); }
  [[nodiscard]] const tools::DeviceArray<T*>& items() const { return working_.items; }
  [[nodiscard]] int* info() const { return info_.get(); }

  void restore() const {
    tools::check_cuda(cudaMemcpyAsync(working_.elements.get(), original_.elements.get(),
                                      sizeof(T) * original_.elements.size(), cudaMemcpyDeviceToDevice),
                      "restoring input");
  }

  [[nodiscard]] bool is_right() const {
    potrf_residual(view(original_), matrices(), residuals_);
    return std::ranges::all_of(residuals_.download(), [](double error) { return error < 30; }) &&
           info_.download() == std::vector<int>(info_.size());
  }

 private:
  struct Copy {
    tools::DeviceArray<T> elements;
    tools::DeviceArray<T*> items;
  };

  [[nodiscard]] Batch<T> view(const Copy& copy) const {
    return col_major(copy.items, {.rows = largest_, .cols = largest_, .count = orders_.size()})
        .with_orders(orders_)
        .with_lds(orders_);
  }

  tools::DeviceArray<int> orders_;
  int largest_;
  tools::DeviceArray<int> info_;
  tools::DeviceArray<double> residuals_;
  Copy original_, working_;
};

template <Scalar T>
void compare_mixed(const Timer& timer, const std::optional<Magma>& magma, std::vector<Comparison>& rows) {
  const auto equal = [&](std::int64_t n, std::int64_t count) {
    tools::Workload<tools::PotrfRecipe, T> workload;
    workload.prepare({.n = n, .count = count});
    return timer.time_call(workload);
  };
  const auto record = [&](std::string_view subject, const MixedWorkload<T>& workload, std::string_view against,
                          double theirs) {
    const Batch<T> a = workload.matrices();
    rows.push_back({subject, against, scalar_name<T>, a.rows(), 0, a.count(), potrf_explain(a, nullptr).choice,
                    timer.time_on("mixed potrf", workload, [&] { potrf(a, workload.info()); }), theirs});
  };
  const auto also_against = [&](std::string_view against, double theirs) {
    Comparison row = rows.back();
    row.against = against;
    row.against_microseconds = theirs;
    rows.push_back(row);
  };

  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed)
  for (const auto& [largest, count] : {std::pair(32, 100'000), {128, 20'000}, {512, 2000}}) {
    std::vector<int> orders(count);
    double cubes = 0;
    for (int& n : orders) {
      n = 1 + static_cast<int>(random() % largest);
      cubes += std::pow(n, 3);
    }
    const MixedWorkload<T> workload(orders);
    record("potrf mixed", workload, "one size with the same flops",
           equal(std::llround(std::cbrt(cubes / count)), count));
    if (!magma) continue;
    orders.push_back(0);
    const tools::DeviceArray<int> their_orders(orders);
    for (const std::optional<int> told : {std::optional<int>(), std::optional(largest)}) {
      also_against(told ? "its max_nocheck form" : "MAGMA potrf_vbatched", timer.time_on("MAGMA", workload, [&] {
        magma->potrf_mixed(their_orders.get(), workload.items(), workload.info(), told);
      }));
    }
  }

  std::vector<int> lopsided(10'001, 8);
  lopsided[5000] = 512;
  record("potrf one outlier", MixedWorkload<T>(lopsided), "two separate calls", equal(8, 10'000) + equal(512, 1));
}

}  // namespace batchol::bench
