// The quick start: factors a batch, and says what ran, how well and how fast.
#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "checking/backward_error.hpp"
#include "cli/arguments.hpp"
#include "common/device_array.hpp"
#include "common/gpu.hpp"
#include "ops/potrf.cuh"
#include "quickstart/matrix_market.hpp"
#include "timing/covariance.hpp"
#include "timing/cusolver_peer.hpp"
#include "timing/statistics.hpp"
#include "timing/stopwatch.cuh"

namespace {

using namespace batchol;
using namespace batchol::tools;

constexpr const char* usage = R"(usage: tools/run [FILE.mtx]

Factors a batch of Gaussian-process covariance matrices, or the symmetric or Hermitian matrix
in a Matrix Market file (order at most 8192), in double precision.
)";

template <Scalar T>
struct HostBatch {
  std::int64_t n = 0;
  std::int64_t count = 0;
  std::vector<T> elements;

  [[nodiscard]] Shape shape() const { return {.rows = n, .cols = n, .count = count}; }
};

template <Scalar T>
struct Outcome {
  Explanation decision;
  std::vector<T> factors;
  std::vector<int> info;
  double microseconds = 0;
  std::optional<double> cusolver_microseconds = std::nullopt;
};

template <Scalar T>
Outcome<T> factor_on_host(const HostBatch<T>& input) {
  Outcome<T> outcome{.decision = {}, .factors = input.elements, .info = std::vector<int>(input.count)};
  const auto a = col_major(outcome.factors.data(), input.shape());
  outcome.decision = potrf_explain<Host>(a, outcome.info.data());
  const auto start = std::chrono::steady_clock::now();
  potrf<Host>(a, outcome.info.data());
  outcome.microseconds = std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
  return outcome;
}

template <Scalar T>
Outcome<T> factor_on_gpu(const HostBatch<T>& input) {
  const DeviceArray<T> elements(input.elements.size());
  const DeviceArray<int> info(input.count);
  const auto a = col_major(elements, input.shape());
  const DeviceArray<T*> pointers = pointers_to(a);

  const Stopwatch stopwatch;
  const auto time = [&](auto work) {
    std::vector<double> runs;
    for (int run = 0; run < 6; ++run) {
      elements.upload(input.elements);
      const double microseconds = stopwatch.time(work);
      if (run > 0) runs.push_back(microseconds);
    }
    return median(runs);
  };
  const double theirs = time([&] { cusolver_potrf(input.n, pointers, info.get()); });
  const double ours = time([&] { potrf(a, info); });
  return {potrf_explain(a, info), elements.download(), info.download(), ours, theirs};
}

template <Scalar T>
Outcome<T> factor_and_report(const HostBatch<T>& input) {
  const bool gpu = has_gpu();
  std::printf("device    %s\n",
              gpu ? gpu_name().c_str() : "no usable GPU, so this runs on the CPU with the Host choice");
  Outcome<T> outcome = gpu ? factor_on_gpu(input) : factor_on_host(input);
  std::printf("choice    %s (%s)\n", std::string(outcome.decision.choice).c_str(), outcome.decision.reason.c_str());

  const auto a = col_major(input.elements.data(), input.shape());
  const auto l = col_major(std::as_const(outcome.factors).data(), input.shape());
  double worst = 0;
  for (std::int64_t item = 0; item < input.count; ++item) {
    const std::int64_t factored = outcome.info[item] == 0 ? input.n : outcome.info[item] - 1;
    const double error = backward_error(a[item], l[item], factored).frobenius;
    if (std::isnan(error) || error > worst) worst = error;
  }
  std::printf("residual  %.2g (%.1f roundoffs): the largest |L L^H - A| / |A|, over what was factored\n",
              worst * std::numeric_limits<Real<T>>::epsilon() / 2, worst);

  std::printf("time      %.1f us", outcome.microseconds);
  if (const auto theirs = outcome.cusolver_microseconds) {
    std::printf("; cuSOLVER's potrfBatched takes %.1f us, %.1f times as long", *theirs, *theirs / outcome.microseconds);
  }
  std::printf("\n");
  return outcome;
}

int run_covariances() {
  HostBatch<double> input{.n = 60, .count = 4096, .elements = {}};
  input.elements.resize(input.count * input.n * input.n);
  const auto a = col_major(input.elements.data(), input.shape());
  for (std::int64_t item = 0; item < input.count; ++item) {
    for (std::int64_t col = 0; col < input.n; ++col) {
      for (std::int64_t row = 0; row < input.n; ++row) a[item](row, col) = covariance<double>(input.n, item, row, col);
    }
  }
  std::puts(
      concat("input     ", input.count, " Gaussian-process covariance matrices of order ", input.n, ", f64").c_str());
  const auto failed = input.count - std::ranges::count(factor_and_report(input).info, 0);
  std::puts(concat("failed    ", failed, " items").c_str());
  return failed == 0 ? 0 : 1;
}

template <Scalar T>
int run_file(const HermitianMatrix& matrix, const std::string& path) {
  HostBatch<T> input{.n = matrix.n, .count = 1, .elements = {}};
  for (const auto element : matrix.elements) {
    if constexpr (ComplexScalar<T>) {
      input.elements.emplace_back(element.real(), element.imag());
    } else {
      input.elements.push_back(element.real());
    }
  }
  std::puts(concat("input     ", path, ", order ", input.n, ", ", scalar_name<T>).c_str());
  const Outcome<T> outcome = factor_and_report(input);

  const int info = outcome.info[0];
  double logdet = 0;
  for (std::int64_t k = 0; k < input.n; ++k) logdet += 2 * std::log(cuda::std::real(outcome.factors[k * input.n + k]));
  std::printf("info      %d%s\n", info,
              info == 0 ? "" : " (that pivot is not positive, so the matrix is not positive definite)");
  std::puts(concat("logdet    ", info == 0 ? concat(logdet) : "nan").c_str());
  return 0;
}

}  // namespace

int main(int argc, char** argv) {
  return run_program(argc, argv, usage, [](std::span<const std::string_view> words) {
    const std::vector<std::string> files = Arguments(words, {}).plain(1);
    if (files.empty()) return run_covariances();
    const HermitianMatrix matrix = read_matrix_market_file(files[0]);
    return matrix.is_complex ? run_file<Complex64>(matrix, files[0]) : run_file<double>(matrix, files[0]);
  });
}
