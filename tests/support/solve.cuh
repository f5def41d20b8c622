// Runs the operations that use a factor on test matrices, with each choice in turn.
#pragma once

#include <algorithm>
#include <initializer_list>
#include <string_view>
#include <vector>

#include "support/dense.hpp"
#include "support/factor.cuh"
#include "support/results.hpp"
#include "timing/covariance.hpp"

namespace batchol::test {

/// Calls `call<Host>(options)` if `choice` is `host`, and else `call<Automatic>(options)` with that pin.
template <class Call>
auto with_policy(std::string_view choice, Uplo uplo, Call call) {
  if (choice == Host::name) return call.template operator()<Host>(Options{.uplo = uplo});
  return call.template operator()<Automatic>(Options{.uplo = uplo, .choice = choice});
}

/// Calls `call<Policy>(on_host)` for the GPU and for the host.
template <class Call>
void on_both_sides(Call call) {
  call.template operator()<Automatic>(false);
  INFO("on the host");
  call.template operator()<Host>(true);
}

/// The candidates that nothing stands in the way of, and `host`.
inline std::vector<std::string_view> choices_in(const Explanation& explanation) {
  std::vector<std::string_view> choices = {Host::name};
  for (const auto& candidate : explanation.candidates) {
    if (candidate.obstacle.empty()) choices.push_back(candidate.choice);
  }
  if (explanation.candidates.empty()) choices.emplace_back("auto");
  return choices;
}

/// Right-hand sides of noise in [-1, 1).
template <Scalar T>
Matrices<T> noise_batch(Size size) {
  Matrices<T> batch(size);
  for (std::size_t e = 0; e < batch.elements.size(); ++e) {
    batch.elements[e] = tools::noise(2 * e);
    if constexpr (ComplexScalar<T>) batch.elements[e].imag(tools::noise(2 * e + 1));
  }
  return batch;
}

/// `count` copies of one whole matrix, given row by row.
template <Scalar T>
Matrices<T> sides_of(std::initializer_list<std::initializer_list<T>> rows, int count = 1) {
  Matrices<T> batch(
      {.n = static_cast<int>(rows.size()), .count = count, .cols = static_cast<int>(rows.begin()->size())});
  for (int e = 0; e < std::ssize(batch.elements); ++e) {
    batch.elements[e] = rows.begin()[e % batch.n].begin()[e / batch.n % batch.cols];
  }
  return batch;
}

template <Scalar T>
Matrices<T> factors_of(const Matrices<T>& a) {
  return factor(a, Host::name).l;
}

template <Scalar T>
Matrices<T> with_diagonal(Matrices<T> batch, T entry) {
  for (int e = 0; e < batch.count * batch.n; ++e) batch(e / batch.n, e % batch.n, e % batch.n) = entry;
  return batch;
}

/// The items of `batch` that `wanted` lists.
template <Scalar T>
Matrices<T> items_of(const Matrices<T>& batch, const std::vector<int>& wanted) {
  Matrices<T> part({.n = batch.n, .count = static_cast<int>(wanted.size()), .cols = batch.cols});
  for (int item = 0; item < part.count; ++item) part.assign(item, batch, wanted[item]);
  return part;
}

/// Those of LAPACK's nine types that are positive definite.
inline const std::vector<int> definite_types = {0, 1, 5, 6, 7, 8};

/// How a call's two batches are stored. The second one is stored whole.
struct Storages {
  Storage first = {};
  Storage second = {};

  friend std::ostream& operator<<(std::ostream& out, const Storages& s) { return out << s.first << "; " << s.second; }
};

inline const std::vector<Storages> both_factor_triangles = {{}, {.first = {.uplo = Uplo::upper}}};

/// Every pair of layouts, and each oddity on each side.
inline const std::vector<Storages> odd_storages = {
    {{.padding = 3, .gap = 5, .offset = 1},
     {.layout = Layout::row_major, .padding = 2, .gap = 1, .finite_filler = true}},
    {{.uplo = Uplo::upper, .pointers = true}, {.padding = 1, .offset = 3, .finite_filler = true}},
    {{.layout = Layout::row_major, .padding = 1}, {.layout = Layout::row_major, .gap = 3, .pointers = true}},
    {{.uplo = Uplo::upper, .layout = Layout::row_major}, {.padding = 2, .pointers = true}}};

/// Calls `test(choice, storages, first batch, second result)` after `call<Policy>(first view, second view, info,
/// options)` for each choice that `explain(first view, second view, options)` allows. Nothing outside the views may be
/// written.
template <Scalar T, class Explain, class Call, class Test>
void for_each_result(const Matrices<T>& first, const Matrices<T>& second, const std::vector<Storages>& forms,
                     Explain explain, Call call, Test test) {
  INFO("n = ", first.n, ", right-hand sides ", second.n, " x ", second.cols, ", count = ", second.count);
  for (Storages storages : forms) {
    CAPTURE(storages);
    storages.second.whole = true;
    const Options any = {.uplo = storages.first.uplo, .workspace = Workspace::max, .choice = "auto"};
    for (const auto choice :
         choices_in(explain(Stored(first, storages.first).view(), Stored(second, storages.second).view(), any))) {
      CAPTURE(choice);
      Stored one(first, storages.first, choice == Host::name);
      Stored two(second, storages.second, choice == Host::name);
      with_policy(choice, any.uplo, [&]<class Policy>(const Options& options) {
        call.template operator()<Policy>(one.view(), two.view(), one.info(), options);
      });
      test(choice, storages, one, two.result().l);
    }
  }
}

/// Calls `test(choice, x)` with each choice's solution. The factors must stay as they are.
template <Scalar T, class Test>
void for_each_potrs(const Matrices<T>& l, const Matrices<T>& b, const std::vector<Storages>& forms, Test test) {
  for_each_result(
      l, b, forms, [](auto... arguments) { return potrs_explain(arguments...); },
      [&]<class Policy>(Batch<T> factors, Batch<T> sides, int*, const Options& options) {
        potrs<Policy>(factors, sides, options);
      },
      [&](auto choice, auto, Stored<T>& factors, const Matrices<T>& x) {
        CHECK(factors.untouched());
        test(choice, x);
      });
}

/// Calls `test(choice, factored, x)` with each choice's results.
template <Scalar T, class Test>
void for_each_posv(const Matrices<T>& a, const Matrices<T>& b, const std::vector<Storages>& forms, Test test) {
  for_each_result(
      a, b, forms,
      [](auto matrices, auto sides, auto options) { return posv_explain(matrices, sides, nullptr, options); },
      [&]<class Policy>(auto... arguments) { posv<Policy>(arguments...); },
      [&](auto choice, auto, Stored<T>& factors, const Matrices<T>& x) { test(choice, factors.result(), x); });
}

/// Checks LAPACK's ratio for A X = B, where `a` has an item for each of `b`, or one for all.
template <Scalar T>
void check_solution(const Matrices<T>& a, const Matrices<T>& x, const Matrices<T>& b, int item) {
  CAPTURE(item);
  CHECK(solve_error(dense(a, a.count == 1 ? 0 : item).hermitian(), dense(x, item), dense(b, item)) / roundoff<T> < 30);
}

template <Scalar T>
void check_solutions(const Matrices<T>& a, const Matrices<T>& x, const Matrices<T>& b) {
  for (int item = 0; item < b.count; ++item) check_solution(a, x, b, item);
}

/// Calls `test(choice, result)` with each choice's `potri`, or if `triangle_only` its `trtri`.
template <Scalar T, class Test>
void for_each_inverse(bool triangle_only, const Matrices<T>& l, const std::vector<Storage>& forms, Test test) {
  INFO("n = ", l.n, triangle_only ? doctest::String(", trtri") : doctest::String(", potri"));
  const auto shape = shape_only<T>(l.n, l.count);
  for (const auto choice : choices_in(triangle_only ? trtri_explain(shape, nullptr) : potri_explain(shape, nullptr))) {
    CAPTURE(choice);
    for (const Storage& storage : forms) {
      CAPTURE(storage);
      Stored stored(l, storage, choice == Host::name);
      with_policy(choice, storage.uplo, [&]<class Policy>(const Options& options) {
        triangle_only ? trtri<Policy>(stored.view(), stored.info(), options)
                      : potri<Policy>(stored.view(), stored.info(), options);
      });
      test(choice, stored.result());
    }
  }
}

}  // namespace batchol::test
