// gaussian_logpdf and its gradient in plain C++, on host memory.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>

#include <batchol/ops/gaussian_logpdf/steps.hpp>
#include <batchol/ops/mahalanobis/host.hpp>
#include <batchol/ops/outer_sum/host.hpp>
#include <batchol/ops/potrf/host.hpp>
#include <batchol/ops/trtri/host.hpp>

namespace batchol {
namespace detail {

/// Enough covariances to fill the lanes of a vector, and few enough to stay in the cache.
template <Scalar T>
std::int64_t covariances_at_once(const Gaussians<T>& problem, std::size_t item_bytes) {
  return items_within(std::size_t{1} << 18, 0, item_bytes + 1, problem.count());
}

}  // namespace detail

template <Scalar T>
struct Kernel<GaussianLogpdf, Host, T> : detail::RunsAnything {
  using Problem = detail::LogpdfProblem<T>;

  static std::size_t scratch_bytes(const Problem& problem, const Device& /*device*/) {
    return factor_bytes(problem) + Mahalanobis::item_scratch_bytes(Steps(problem, nullptr).distances());
  }

  static void launch(const Problem& problem, const Device& device, std::span<std::byte> scratch) {
    for (std::int64_t first = 0; first < problem.count(); first += chunk(problem)) {
      const Steps steps(problem.slice(first, std::min(chunk(problem), problem.count() - first)),
                        detail::aligned_in<T, sizeof(T)>(scratch.data()));
      if (!problem.factored) Kernel<Potrf, Host, T>::launch(steps.factorization(), device, {});
      Kernel<Mahalanobis, Host, T>::launch(steps.distances(), device, scratch.subspan(factor_bytes(problem)));
      for (std::int64_t item = 0; item < steps.count(); ++item) normalize(steps, item);
    }
  }

 private:
  using Steps = detail::LogpdfSteps<T>;

  static std::int64_t chunk(const Problem& problem) {
    return detail::covariances_at_once(problem, Steps::item_bytes(problem));
  }
  static std::size_t factor_bytes(const Problem& problem) {
    return sizeof(T) + chunk(problem) * Steps::item_bytes(problem);
  }

  static void normalize(const Steps& steps, std::int64_t item) {
    const int n = steps.order(item);
    double sum = 0;
    int status = 0;
    for (int k = n - 1; k >= 0; --k) {
      sum += std::log(detail::wide_magnitude(steps.l[item](k, k)));
      if (detail::is_singular(steps.l[item](k, k))) status = k + 1;
    }
    const detail::Normalizer<T> normalizer(n, sum, status);
    steps.info[item] = normalizer.info;
    for (std::int64_t point = 0; point < steps.points(); ++point) steps.normalize(item, point, normalizer);
  }
};

template <Scalar T>
struct Kernel<GaussianLogpdfBackward, Host, T> : detail::RunsAnything {
  using Problem = detail::LogpdfBackwardProblem<T>;

  static std::size_t scratch_bytes(const Problem& problem, const Device& /*device*/) {
    return Steps::alignment + chunk(problem) * Steps::item_bytes(problem);
  }

  static void launch(const Problem& problem, const Device& device, std::span<std::byte> scratch) {
    const auto move = [&](int n, auto load, auto store) {
      for (std::int64_t col = 0; col < problem.x.cols(); ++col) {
        for (int row = 0; row < n; ++row) store(row, col, load(row, col));
      }
    };
    for (std::int64_t first = 0; first < problem.count(); first += chunk(problem)) {
      const Steps steps(problem.slice(first, std::min(chunk(problem), problem.count() - first)),
                        detail::aligned_in<std::byte, Steps::alignment>(scratch.data()));
      if (!problem.factored) Kernel<Potrf, Host, T>::launch(steps.factorization(), device, {});
      for (std::int64_t item = 0; item < steps.x.count(); ++item) steps.gather(item, move);
      for (std::int64_t k = 0; k < steps.count() * steps.points(); ++k) steps.weights[k] = steps.out_bar[k];
      for (std::int64_t item = 0; item < steps.count(); ++item)
        steps.invert_diagonal(item, 0, 1, [](T entry) { return detail::quotient(T(1), detail::conjugate(entry)); });
      Kernel<Trsm, Host, T>::launch(steps.solve(true), device, {});
      if (problem.factored) Kernel<Trsm, Host, T>::launch(steps.solve(false), device, {});
      if (!problem.factored) Kernel<Potri, Host, T>::launch(steps.inversion(), device, {});
      detail::reduce_on_host(steps.weight_totals());
      detail::sum_outer_products_on_host(steps.sum());
      for (std::int64_t item = 0; item < steps.x.count(); ++item) steps.scatter(item, move);
    }
  }

 private:
  using Steps = detail::LogpdfBackwardSteps<T>;

  static std::int64_t chunk(const Problem& problem) {
    return detail::covariances_at_once(problem,
                                       Steps::item_bytes(problem) + sizeof(T) * problem.a.rows() * problem.a.rows());
  }
};

}  // namespace batchol
