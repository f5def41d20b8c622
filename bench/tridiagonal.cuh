// Block tridiagonal solves, beside the same solve in separate calls, and beside a number of blocks that is a power of
// two; and the other calls on such systems, beside the solve.
#pragma once

#include <concepts>
#include <cstdint>
#include <string_view>
#include <vector>

#include "comparison.hpp"
#include "timer.cuh"
#include "timing/tridiagonal_workload.cuh"

namespace batchol::bench {

/// Every call on those systems. The rows' `nrhs` is the number of blocks.
template <Scalar T>
void compare_with_solve(const Timer& timer, const tools::Case& shape, std::string_view against,
                        std::vector<Comparison>& rows) {
  double solve = 0;
  const auto add = [&]<tools::Recipe R>(R) {
    tools::Workload<R, T> workload;
    workload.prepare(shape);
    const double time = timer.time_call(workload);
    rows.push_back(
        {R::Op::name, against, scalar_name<T>, shape.n, shape.blocks, shape.count, workload.choice(), time, solve});
    if constexpr (std::same_as<R, tools::TridiagonalPosvRecipe>) {
      solve = time;
      rows.back().against = ComposedCyclic::name;
      rows.back().against_microseconds = timer.time_call(workload, ComposedCyclic::name);
    }
  };
  add(tools::TridiagonalPosvRecipe{});
  add(tools::TridiagonalPotrfRecipe{});
  add(tools::TridiagonalPotrsRecipe{});
  add(tools::TridiagonalLogdetRecipe{});
  add(tools::TridiagonalInverseRecipe{});
}

template <Scalar T>
void compare_series(const Timer& timer, std::vector<Comparison>& rows) {
  for (const std::int64_t n : {3, 4, 6, 10}) {
    for (const std::int64_t blocks : {3000, 20'000, 200'000})
      compare_with_solve<T>(timer, {.n = n, .nrhs = 1, .count = 1, .blocks = blocks}, "the solve of one series", rows);
  }
  for (const std::int64_t n : {4, 12, 32})
    compare_with_solve<T>(timer, {.n = n, .nrhs = 1, .count = 1024, .blocks = 64}, "the solve of many series", rows);
}

template <Scalar T>
void compare_tridiagonal(const Timer& timer, std::vector<Comparison>& rows) {
  struct Size {
    std::int64_t n, blocks;
    std::string_view name, odd_name;
  };
  tools::Workload<tools::TridiagonalPosvRecipe, T> workload;
  for (const Size& size : {Size{12, 64, "posv of 64 blocks", "posv of 65 blocks"},
                           Size{32, 128, "posv of 128 blocks", "posv of 129 blocks"},
                           Size{48, 256, "posv of 256 blocks", "posv of 257 blocks"}}) {
    for (const std::int64_t count : {std::int64_t{1}, std::int64_t{64}, 8192 / std::int64_t{sizeof(T)}}) {
      workload.prepare({.n = size.n, .nrhs = 1, .count = count, .blocks = size.blocks + 1});
      const std::string_view odd_choice = workload.choice();
      const double odd = timer.time_call(workload);
      workload.prepare({.n = size.n, .nrhs = 1, .count = count, .blocks = size.blocks});
      const double even = timer.time_call(workload);
      rows.push_back({size.name, ComposedCyclic::name, scalar_name<T>, size.n, 1, count, workload.choice(), even,
                      timer.time_call(workload, ComposedCyclic::name)});
      rows.push_back({size.odd_name, "one block fewer", scalar_name<T>, size.n, 1, count, odd_choice, odd, even});
    }
  }
}

}  // namespace batchol::bench
