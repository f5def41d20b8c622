// The sums of outer products that gradients are made of.
#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <vector>

#include <batchol/ops/outer_sum/host.hpp>
#include <batchol/ops/outer_sum/plan.cuh>

#include "checking/probe.hpp"
#include "support/solve.cuh"

using namespace batchol;
using namespace batchol::test;
using detail::OuterPart;

namespace {

/// An element of -2 times a part of U W V^H.
template <RealScalar R>
Dense::Value expected(const Dense& u, const Dense& v, const R* weights, OuterPart part, int row, int col) {
  const auto whole = [&](int i, int j) {
    Dense::Value sum = 0;
    for (int k = 0; k < u.cols; ++k) sum += weights[k] == 0 ? 0 : -2.0L * weights[k] * u(i, k) * std::conj(v(j, k));
    return sum;
  };
  if (part == OuterPart::hermitian_part) return (whole(row, col) + std::conj(whole(col, row))) / 2.0L;
  return row >= col + (part == OuterPart::lower ? 0 : 1) ? whole(row, col) : 0;
}

}  // namespace

TEST_CASE_TEMPLATE("a sum of outer products has the part that is asked for", T, ALL_SCALARS) {
  int turn = 0;
  for (const Size size : {Size{1, 3, 0}, Size{5, 20, 1}, Size{19, 2, 3}, Size{3, 19, 9}, Size{7, 2, 2100},
                          Size{20, 3, 20}, Size{67, 1, 67}}) {
    for (const OuterPart part : {OuterPart::lower, OuterPart::strictly_lower, OuterPart::hermitian_part}) {
      const bool v_is_triangle = size.n == size.cols && part == OuterPart::lower;
      const Storage storage = {.uplo = ++turn % 4 < 2 ? Uplo::lower : Uplo::upper,
                               .layout = turn % 2 == 0 ? Layout::col_major : Layout::row_major,
                               .padding = 1,
                               .whole = true};
      INFO("n = ", size.n, ", terms = ", size.cols, ", part ", static_cast<int>(part), ", ", storage);
      Matrices<T> u = noise_batch<T>(size);
      Matrices<T> v = u;
      std::ranges::reverse(v.elements);
      std::vector<Real<T>> weights(size.count * size.cols);
      for (int e = 0; e < std::ssize(weights); ++e) {
        weights[e] = static_cast<Real<T>>(e % 5 - 1);
        if (weights[e] == 0) u(e / size.cols, 0, e % size.cols) = v(e / size.cols, 0, e % size.cols) = not_a_number<T>;
      }
      on_both_sides([&]<class Policy>(bool on_host) {
        Stored left(u, {.layout = storage.layout, .whole = true}, on_host);
        Stored right(v, {.whole = true}, on_host);
        Stored sum(Matrices<T>({.n = size.n, .count = size.count}), storage, on_host);
        const Results given(weights, on_host);
        const detail::OuterSum<T> problem = {.u = left.view(),
                                             .v = right.view(),
                                             .weights = given.get(),
                                             .sum = detail::lower_view(sum.view(), storage.uplo),
                                             .scale = -2,
                                             .part = part,
                                             .stream = nullptr,
                                             .maybe_conj = {storage.uplo == Uplo::upper},
                                             .v_is_triangle = v_is_triangle};
        const detail::OuterSumPlan plan(problem);
        const Results<std::byte> scratch(plan.scratch_bytes(), on_host);
        if (on_host) detail::sum_outer_products_on_host(problem);
        if (!on_host) plan.launch("outer_sum", {scratch.get(), plan.scratch_bytes()});

        const Matrices<T> result = sum.result().l;
        double worst = 0;
        for (int item = 0; item < size.count; ++item) {
          const Dense found = dense(result, item);
          const Dense whole_u = dense(u, item);
          const Dense used_v = v_is_triangle ? dense(v, item).adjoint().lower().adjoint() : dense(v, item);
          for (int e = 0; e < size.n * size.n; ++e) {
            const Dense::Value right_value =
                expected(whole_u, used_v, weights.data() + item * size.cols, part, e % size.n, e / size.n);
            worst = tools::worse(worst, static_cast<double>(std::abs(found.elements[e] - right_value)));
          }
          if (part == OuterPart::hermitian_part) CHECK(found.elements == found.adjoint().elements);
        }
        CHECK(worst <= 40 * std::sqrt(size.cols) * roundoff<T>);
      });
    }
  }
}
