// One source file of a program whose files are compiled differently. PART names its function.
#include <algorithm>
#include <cmath>
#include <limits>
#include <string_view>
#include <vector>

#include <batchol/batchol.cuh>

#include "checking/backward_error.hpp"
#include "common/device_array.hpp"
#include "timing/covariance.hpp"

#ifndef PART
#define PART first
#endif

namespace {

using namespace batchol;

constexpr int archs[] = {BATCHOL_DETAIL_ARCHS};
#ifdef BATCHOL_WITH_CUSOLVER
constexpr bool with_cusolver = true;
#else
constexpr bool with_cusolver = false;
#endif

template <Scalar T>
bool is_right(int n, std::string_view choice) {
  std::vector<T> a(std::size_t{1} * n * n);
  for (int e = 0; e < n * n; ++e) a[e] = tools::covariance<T>(n, 0, e % n, e / n);
  const tools::DeviceArray<T> memory(a);
  const tools::DeviceArray<int> info(1);
  potrf(col_major(memory, {.rows = n, .cols = n, .count = 1}), info, {.choice = choice});
  const std::vector<T> l = memory.download();
  const auto error = tools::backward_error<T>({a.data(), n, Layout::col_major}, {l.data(), n, Layout::col_major}, n);
  return info.download()[0] == 0 && error.frobenius < 8;
}

/// Whether posv, potrf_residual and potri agree: x = A^-1 e is the inverse's first column.
template <RealScalar T>
bool uses_agree(int n) {
  std::vector<T> a(std::size_t{1} * n * (n + 1));
  for (int e = 0; e < n * n; ++e) a[e] = tools::covariance<T>(n, 0, e % n, e / n);
  a[n * n] = 1;
  const tools::DeviceArray<T> memory(a);
  const tools::DeviceArray<int> info(1);
  const tools::DeviceArray<double> error(1);
  const tools::DeviceArray<T> input(a);
  const Shape square = {.rows = n, .cols = n, .count = 1};
  posv(col_major(memory, square), col_major(memory.get() + n * n, {.rows = n, .cols = 1, .count = 1}), info);
  potrf_residual(col_major(input, square), col_major(memory, square), error);
  potri(col_major(memory, square), info);
  const std::vector<T> x = memory.download();
  const auto close = [](T one, T other) { return std::abs(one - other) < 1e5 * std::numeric_limits<T>::epsilon(); };
  return error.download()[0] < 8 && x[0] > 1 && std::equal(x.begin(), x.begin() + n, x.begin() + n * n, close);
}

/// Whether the choices are those that this file's own flags allow, and each is right.
template <Scalar T>
bool all_right() {
  bool right = true;
  bool tiled = false;
  bool vendor = false;
  for (const int n : {20, 100, 300}) {
    right = right && is_right<T>(n, "auto") && uses_agree<T>(n);
    const auto shape = col_major(static_cast<T*>(nullptr), {.rows = n, .cols = n, .count = 1});
    for (const auto& candidate : potrf_explain(shape, nullptr).candidates) {
      if (!candidate.obstacle.empty()) continue;
      right = right && is_right<T>(n, candidate.choice);
      tiled = tiled || candidate.choice.starts_with("tiled:");
      vendor = vendor || candidate.choice == Vendor::name;
    }
  }
  return right && vendor == with_cusolver && tiled == (archs[0] >= 800);
}

}  // namespace

// NOLINTNEXTLINE(misc-use-internal-linkage): mixed_main.cpp calls it
bool PART() { return all_right<float>() && all_right<double>(); }
