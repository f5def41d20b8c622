// Promise 4: full precision.
#include <algorithm>
#include <vector>

#include "contract/trial.cuh"
#include "support/factor.cuh"

using namespace batchol;
using namespace batchol::test;

namespace {

/// For a dense factor on a GPU, by `potrf_residual`, whose own test compares it with a sum in extended precision.
template <Scalar T>
std::vector<double> backward_errors(const Matrices<T>& a, Batch<const T> stored_a, Trial<T>& trial) {
  trial.run(trial.options());
  std::vector<double> errors(a.count);
  if (!on_gpu || trial.on_host() || trial.operands().blocks > 1) {
    const Matrices<T> l = trial.outcome().a;
    for (int item = 0; item < a.count; ++item) errors[item] = error_of(a, l, item, a.n).frobenius;
    return errors;
  }
  const Results<double> out(a.count, false);
  potrf_residual(stored_a, trial.operands().a, out.get());
  return out.values();
}

/// Without cuSOLVER at hand, the bound is 4 roundoffs.
template <Scalar T>
void check_backward_errors(const Matrices<T>& a) {
  const Data<T> data(a, 1, Data<T>::without_factors);
  Stored stored(a, {});
  std::vector<double> limits(a.count);
  if (on_gpu) {
    const Subject<T> first = subjects<T>().front();
    Trial vendor(first, data, Vendor::name);
    limits = backward_errors<T>(a, stored.view(), vendor);
  }
  for (double& limit : limits) limit = std::max(4.0, 3 * limit);

  for_each_subject<T>([&](const Subject<T>& subject) {
    // The other factorizations have potrf's kernels, but for posv's small ones.
    if (!subject.factors() || subject.signature.a != Use::updated || (subject.name != Potrf::name && a.n > 32)) return;
    for_each_choice(subject, data, {}, [&](Trial<T>& trial) {
      if (trial.on_host() && a.n > 328) return;  // it is slow
      const std::vector<double> errors = backward_errors<T>(a, stored.view(), trial);
      for (int item = 0; item < a.count; ++item) {
        CAPTURE(item);
        CHECK(errors[item] <= limits[item]);
      }
    });
  });
}

}  // namespace

TEST_CASE_TEMPLATE("the backward error is under 4 roundoffs, or within 3 times cuSOLVER's", T, ALL_SCALARS) {
  for (const int n : on_gpu ? std::vector{1, 2, 8, 32, 100, 250, 700} : std::vector{1, 2, 8, 32, 72}) {
    check_backward_errors(spd_batch<T>({.n = n, .count = on_gpu ? 8 : 2}));
    if (n <= 250) check_backward_errors(items_of(lapack_batch<T>(n), {1, 5, 6, 8}));  // dense, and far from underflow
  }
}

TEST_CASE_TEMPLATE("so it is on structured matrices", T, ALL_SCALARS) {
  for (const int n :
       on_gpu ? std::vector{16, 24, 32, 48, 64, 100, 160, 200, 232, 328, 512, 1000} : std::vector{32, 48}) {
    check_backward_errors(structured_batch<T>(n));
  }
  // Its sums grow with the order.
  if (on_gpu) check_backward_errors(structured_batch<T>(largest_order<T>(WarpTasks::name, 1000)));
  if (RealScalar<T>)
    check_backward_errors(
        items_of(structured_batch<T>(on_gpu ? 2200 : 200), on_gpu ? std::vector{0, 9} : std::vector{0}));
}

TEST_CASE_TEMPLATE("the solves and the inverses keep LAPACK's ratios on structured matrices", T, ALL_SCALARS) {
  for (const int n : on_gpu ? std::vector{32, 200, 1000} : std::vector{32}) {
    const Matrices<T> a =
        items_of(structured_batch<T>(n), n > 32 || is_slow<T> ? std::vector{0, 4} : std::vector{0, 3, 4, 5, 7});
    Data<T> data(a, 2);
    // Solutions of like entries make sums of like terms: for potrs in the first column, and for trsm in the second.
    for (int item = 0; item < a.count; ++item) {
      for (int i = 0; i < n; ++i) {
        data.b(item, i, 0) = data.b(item, i, 1) = 0;
        for (int k = 0; k < n; ++k)
          data.b(item, i, 0) += (k <= i ? a[item](i, k) : detail::conjugate(a[item](k, i))) / Real<T>{3};
        for (int k = 0; k <= i; ++k) data.b(item, i, 1) += data.l(item, i, k) / Real<T>{3};
      }
    }
    for_each_subject<T>([&](const Subject<T>& subject) {
      if (subject.factors() || subject.signature.reals != Reals::none) return;
      for_each_choice(subject, data, {}, [&](Trial<T>& trial) {
        if (!trial.on_host() || n <= 200) trial.checked_result();
      });
    });
  }
}

TEST_CASE_TEMPLATE("LAPACK's ratios are under 30 on its definite types", T, ALL_SCALARS) {
  std::vector orders = {1, 2, 3, 10, is_slow<T> ? 19 : 34};
  if (on_gpu) orders.insert(orders.end(), {5, 7, 8, 9, 15, 16, 17, 31, 32, 33, 50, 63, 64, 65, 128, 129});
  for (const int n : orders) {
    check_all(Data<T>(items_of(lapack_batch<T>(n), definite_types), n % 3 == 0 ? 15 : n % 3),
              {both_factor_triangles[n % 2]});
  }
}

TEST_CASE_TEMPLATE("results are right on both sides of every edge", T, ALL_SCALARS) {
  std::vector<Size> sizes = {{4, 9, 3},   {5, 1, 70}, {8, 1, 5},   {9, 3, 1},  {16, 1, 4},
                             {17, 1, 17}, {32, 1, 2}, {33, 1, 33}, {65, 1, 5}, {2, 1, 135}};
  if (!is_slow<T>) sizes.insert(sizes.end(), {{64, 1, 1}, {137, 1, 1}});
  if (on_gpu) {
    for (const int n : {7, 15, 31, 40, 63, 96, 97, 128, 161, 191, 256, 257})
      sizes.push_back({n, 1, n % 2 == 0 ? 6 : 32});
  }
  for (const Size size : sizes) check_all(Data<T>(size), {both_factor_triangles[size.n % 2]});
}
