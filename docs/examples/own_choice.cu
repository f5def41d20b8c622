// A kernel choice of your own: the closed form for matrices of order 2, run through potrf like any other.
#include <cmath>
#include <cstdio>
#include <iostream>
#include <vector>

#include <thrust/device_vector.h>
#include <thrust/host_vector.h>

#include <batchol/potrf.cuh>

#include "example.cuh"

namespace {

struct ClosedForm : batchol::NoFields {
  static constexpr std::string_view name = "closed_form";
};

/// A pivot's root, or NaN unless it is positive and finite.
__device__ double root_of(double pivot) { return pivot > 0 && isfinite(pivot) ? sqrt(pivot) : nan(""); }

__global__ void factor_pairs(batchol::PotrfProblem<double> problem) {
  const std::int64_t item = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
  if (item >= problem.count()) return;
  const batchol::Matrix<const double> a = problem.a[item];
  const batchol::Matrix<double> l = problem.l[item];
  l(0, 0) = root_of(a(0, 0));
  l(1, 0) = a(1, 0) / l(0, 0);
  l(1, 1) = root_of(a(1, 1) - l(1, 0) * l(1, 0));
  if (problem.zero_other) l(0, 1) = 0;
  problem.info[item] = isnan(l(0, 0)) ? 1 : 2 * static_cast<int>(isnan(l(1, 1)));
}

}  // namespace

template <>
struct batchol::Kernel<batchol::Potrf, ClosedForm, double> : NoScratch {
  static Verdict can_run(const PotrfProblem<double>& problem, const Device& /*device*/) {
    return problem.l.rows() == 2 && !problem.mixed ? Verdict::yes() : Verdict::no("it takes only order", 2);
  }

  static void launch(const PotrfProblem<double>& problem, const Device& /*device*/, std::span<std::byte> /*scratch*/) {
    const LaunchConfig config{.blocks = (problem.count() + 255) / 256, .threads = 256, .stream = problem.stream};
    batchol::launch<factor_pairs>(label<Potrf, ClosedForm>, config, problem);
  }
};

int main() {
  return example::run([] {
    // The upper triangles of [[4, 2], [2, 5]], and of a singular matrix.
    thrust::device_vector<double> elements = std::vector<double>{4, 0, 2, 5, 1, 0, 1, 1};
    thrust::device_vector<int> info(2);
    const auto a = batchol::col_major(elements.data(), {.rows = 2, .cols = 2, .count = 2});
    const batchol::Options upper = {.uplo = batchol::Uplo::upper};

    std::cout << batchol::potrf_explain<ClosedForm>(a, info.data(), upper);
    batchol::potrf<ClosedForm>(a, info.data(), upper);

    const thrust::host_vector<double> u = elements;
    example::expect(u[0] == 2 && u[1] == 0 && u[2] == 1 && u[3] == 2 && info[0] == 0, "the factor is [[2, 1], [0, 2]]");
    example::expect(info[1] == 2 && std::isnan(u[7]), "the second matrix fails at its second pivot");
  });
}
