// How the times of large batches run with the order: beside potrf, beside one read, and from one order to the next.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <tuple>
#include <vector>

#include "comparison.hpp"
#include "ops/recipes.cuh"
#include "timer.cuh"

namespace batchol::bench {

template <Scalar T>
class OrderBench {
 public:
  OrderBench(const Timer& timer, std::vector<Comparison>& rows) : timer_(timer), rows_(rows) {}

  /// What follows potrf, while the triangle fits on chip.
  void on_chip() {
    using namespace tools;
    for (const std::int64_t n : {33, 40, 48, 56, 64, 72, 80, 96, 112, 128, 144, 160}) {
      const Case shape = {.n = n, .count = large_count(n)};
      const Case solve = {.n = n, .nrhs = 1, .count = shape.count};
      const double factoring = time<PotrfRecipe>(shape);
      add<PotrsRecipe>("potrs 1 (on chip)", solve, "one read of the triangle",
                       timer_.time_read(sizeof(T) * detail::triangle_size(n) * shape.count));
      add<PosvRecipe>("posv 1 (on chip)", solve, "potrf", factoring);
      add<PotriRecipe>("potri (on chip)", shape, "potrf", factoring);
      add<PoinvRecipe>("poinv (on chip)", shape, "potrf + potri", factoring + rows_.back().microseconds);
    }
  }

  /// The orders after powers of two, and those after other multiples of 4 or 8.
  void steps() {
    using namespace tools;
    constexpr std::string_view against = "the order before";
    for (const std::int64_t n : {5, 7, 9, 13, 17, 25, 33, 49, 65, 97, 129}) {
      const std::int64_t count = large_count(n);
      add<PotrsRecipe>("potrs 1 (steps)", {.n = n, .nrhs = 1, .count = count}, against,
                       time<PotrsRecipe>({.n = n - 1, .nrhs = 1, .count = count}));
      add<PotrsRecipe>("potrs n (steps)", {.n = n, .nrhs = n, .count = count}, against,
                       time<PotrsRecipe>({.n = n - 1, .nrhs = n - 1, .count = count}));
      add<PotriRecipe>("potri (steps)", {.n = n, .count = count}, against,
                       time<PotriRecipe>({.n = n - 1, .count = count}));
    }
  }

  void interleaved() {
    for (const std::int64_t n : {9, 10, 12, 14, 16, 17, 20, 24, 25, 28, 32}) {
      const double plain = time<tools::PotrfRecipe>({.n = n, .count = large_count(n)});
      add<tools::PotrfRecipe>("potrf interleaved",
                              {.n = n, .count = large_count(n), .packing = tools::Packing{.interleaved = true}},
                              "plain storage", plain);
    }
  }

 private:
  /// 512 MiB, or 200,000 items.
  static std::int64_t large_count(std::int64_t n) {
    return std::min<std::int64_t>((std::int64_t{1} << 29) / std::int64_t{sizeof(T)} / n / n, 200'000);
  }

  template <tools::Recipe R>
  double time(const tools::Case& shape) {
    auto& workload = std::get<tools::Workload<R, T>>(workloads_);
    workload.prepare(shape);
    return timer_.time_call(workload);
  }

  template <tools::Recipe R>
  void add(std::string_view subject, const tools::Case& shape, std::string_view against, double against_microseconds) {
    const double microseconds = time<R>(shape);
    rows_.push_back({subject, against, scalar_name<T>, shape.n, shape.nrhs, shape.count,
                     std::get<tools::Workload<R, T>>(workloads_).choice(), microseconds, against_microseconds});
  }

  const Timer& timer_;
  std::vector<Comparison>& rows_;
  tools::Workloads<T, tools::PotrfRecipe, tools::PotrsRecipe, tools::PosvRecipe, tools::PotriRecipe, tools::PoinvRecipe>
      workloads_;
};

}  // namespace batchol::bench
