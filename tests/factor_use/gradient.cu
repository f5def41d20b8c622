// potrf_backward beside finite differences.
#include <vector>

#include <batchol/potrf_backward.cuh>

#include "contract/trial.cuh"

using namespace batchol;
using namespace batchol::test;

TEST_CASE_TEMPLATE("the gradient agrees with finite differences", T, double, tools::Complex64) {
  constexpr double step = 1e-6;
  for (const int n : {1, 6, 70}) {
    const auto a = spd_batch<T>({.n = n});
    const auto noise = noise_batch<T>({.n = n, .count = 2});
    const auto l_bar = items_of(noise, {0});
    const Dense direction = dense(noise, 1).hermitian();
    const auto loss = [&](double along) {
      auto moved = a;
      for (int e = 0; e < n * n; ++e) moved.elements[e] += along * noise.elements[n * n + e];
      const auto l = factors_of(moved);
      double sum = 0;
      for (int e = 0; e < n * n; ++e)
        sum += e % n >= e / n ? cuda::std::real(detail::conjugate(l_bar.elements[e]) * l.elements[e]) : 0;
      return sum;
    };
    const double slope = (loss(step) - loss(-step)) / (2 * step);

    for (const Storage& storage : both_triangles) {
      for (const auto choice :
           choices_in(potrf_backward_explain(shape_only<T>(n), shape_only<T>(n), shape_only<T>(n)))) {
        INFO(choice, ", n = ", n, ", ", storage);
        Stored factor(factors_of(a), storage, choice == Host::name);
        Stored gradient(l_bar, storage, choice == Host::name);
        Stored a_bar(a, {.whole = true}, choice == Host::name);
        with_policy(choice, storage.uplo, [&]<class Policy>(const Options& options) {
          potrf_backward<Policy>(factor.view(), gradient.view(), a_bar.view(), options);
        });
        const Dense found = dense(a_bar.result().l, 0);
        long double predicted = 0;
        for (int e = 0; e < n * n; ++e) predicted += (std::conj(found.elements[e]) * direction.elements[e]).real();
        CHECK(static_cast<double>(predicted) == doctest::Approx(slope).epsilon(1e-6));
      }
    }
  }
}
