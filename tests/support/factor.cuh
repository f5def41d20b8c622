// Runs potrf on test matrices, with each choice in turn.
#pragma once

#include <cmath>
#include <string_view>
#include <vector>

#include "ops/recipes.cuh"
#include "support/matrices.hpp"
#include "support/stored.hpp"
#include "support/testing.hpp"

namespace batchol::test {

/// A view with no memory, for sizing and explaining.
template <Scalar T>
Batch<T> shape_only(std::int64_t n, std::int64_t count = 1) {
  return col_major(static_cast<T*>(nullptr), {.rows = n, .cols = n, .count = count});
}

/// The candidates that can run order `n` on the current GPU.
template <Scalar T>
std::vector<std::string_view> gpu_choices(std::int64_t n) {
  const Options any = {.workspace = Workspace::max, .choice = "auto"};
  std::vector<std::string_view> choices;
  for (const auto& candidate : potrf_explain(shape_only<T>(std::max<std::int64_t>(n, 1)), nullptr, any).candidates) {
    if (candidate.obstacle.empty()) choices.push_back(candidate.choice);
  }
  REQUIRE(!choices.empty());
  return choices;
}

/// Those, and `host`.
template <Scalar T>
std::vector<std::string_view> runnable_choices(std::int64_t n) {
  std::vector<std::string_view> choices = gpu_choices<T>(n);
  choices.push_back(Host::name);
  return choices;
}

/// Also checks that nothing outside the named triangle is written.
template <Scalar T>
Factored<T> factor(const Matrices<T>& matrices, std::string_view choice, const Storage& storage = {}) {
  Stored<T> stored(matrices, storage, choice == Host::name);
  if (choice == Host::name) {
    potrf<Host>(stored.view(), stored.info(), {.uplo = storage.uplo});
  } else {
    potrf(stored.view(), stored.info(), {.uplo = storage.uplo, .choice = choice});
  }
  return stored.result();
}

/// Calls `test(choice, storage)` for every runnable choice and each of `storages`. A failure names all three.
template <Scalar T, std::invocable<std::string_view, Storage> Test>
void for_each_way(int n, const std::vector<Storage>& storages, Test test) {
  CAPTURE(n);
  for (const std::string_view choice : runnable_choices<T>(n)) {
    CAPTURE(choice);
    for (const Storage& storage : storages) {
      CAPTURE(storage);
      test(choice, storage);
    }
  }
}

/// Checks each item's `info`, and all that it promises: a right factor with a real diagonal, up to a failure and NaN.
template <Scalar T>
void check_factors(const Matrices<T>& a, const Factored<T>& result, const std::vector<int>& info) {
  CHECK(result.info == info);
  for (int item = 0; item < a.count; ++item) {
    CAPTURE(item);
    const int valid = info[item] == 0 ? a.n : info[item] - 1;
    CHECK(error_of(a, result.l, item, valid).lapack < 30);
    int bad_diagonal = 0;
    for (int k = 0; k < valid; ++k) {
      const T entry = result.l[item](k, k);
      bad_diagonal += cuda::std::real(entry) > 0 && cuda::std::imag(entry) == 0 ? 0 : 1;
    }
    CHECK(bad_diagonal == 0);
    if (valid < a.n) CHECK(std::isnan(cuda::std::real(result.l[item](valid, valid))));
  }
}

template <Scalar T>
void check_factors(const Matrices<T>& a, const Factored<T>& result) {
  check_factors(a, result, std::vector<int>(a.count));
}

/// The largest order that `choice` accepts on the current GPU, up to `most`.
template <Scalar T>
int largest_order(std::string_view choice, int most) {
  int n = 0;
  for (int step = 1 << 16; step > 0; step /= 2) {
    if (n + step <= most && std::ranges::count(gpu_choices<T>(n + step), choice) > 0) n += step;
  }
  return n;
}

}  // namespace batchol::test
