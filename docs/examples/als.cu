// Alternating least squares for a recommender. Each user's vector is a ridge regression on the vectors of the items
// that they rated, and the other way round. One kernel gathers those rows, sums their Gram matrix on chip, and solves.
//
// It is checked against the normal equations on the host, and timed beside a gather followed by `least_squares`.
#include <cmath>
#include <cstdio>
#include <numeric>
#include <random>
#include <vector>

#include <thrust/device_vector.h>
#include <thrust/host_vector.h>

#include <batchol/device.cuh>
#include <batchol/least_squares.cuh>

#include "example.cuh"
#include "plain.hpp"

namespace {

using batchol::Batch;
using example::Plain;

constexpr int users = 50'000;
constexpr int items = 10'000;
constexpr int rated = 200;
constexpr float ridge = 5;

/// The ratings that one side gave, or got: those of row k are at [`starts[k]`, `starts[k + 1]`).
struct Ratings {
  const int *starts, *others;
  const float* values;
};

template <int N>
using Gram = batchol::device::BlockGram<float, N, 1>;

/// A block fits one row of `own`, from the rows of `other`. Its storage is dynamic, since it may exceed 48 KiB.
/// The bounds keep registers from limiting the blocks of several warps.
template <int N, int Threads>
__global__ void __launch_bounds__(Threads, N > 32 ? 1024 / Threads : 1)
    fit(Ratings ratings, const float* __restrict__ other, float* own) {
  extern __shared__ float4 memory[];
  const int first = ratings.starts[blockIdx.x];

  Gram<N> gram(*reinterpret_cast<typename Gram<N>::TempStorage*>(memory));
  gram.add_rows(
      ratings.starts[blockIdx.x + 1] - first,
      [&](int row, int col) { return other[ratings.others[first + row] * N + col]; },
      [&](int row, int /*col*/) { return ratings.values[first + row]; });
  gram.potrf(ridge);  // The ridge keeps it definite.
  gram.solve({own + blockIdx.x * N, N});
}

/// For the separate calls: the rows of the users from `first` on.
__global__ void gather(Ratings ratings, int first, const float* __restrict__ other, Batch<float> x) {
  const auto n = static_cast<unsigned>(x.cols());
  const int* const rows = ratings.others + ratings.starts[first + blockIdx.x];
  for (unsigned e = threadIdx.x; e < rated * n; e += blockDim.x)
    x[blockIdx.x](e / n, e % n) = other[rows[e / n] * n + e % n];
}

/// One side's ratings, on the host and on the device.
struct Side {
  /// `visit(add)` calls `add(own, other, value)` for each rating.
  template <class Visit>
  Side(int count, Visit visit) : starts(count + 1) {
    visit([&](int own, int /*other*/, float /*value*/) { ++starts[own + 1]; });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    others.resize(starts.back());
    values.resize(starts.back());
    std::vector<int> next = starts;
    visit([&](int own, int other, float value) {
      others[next[own]] = other;
      values[next[own]++] = value;
    });
    device_starts = starts;
    device_others = others;
    device_values = values;
  }

  [[nodiscard]] Ratings ratings() const {
    return {device_starts.data().get(), device_others.data().get(), device_values.data().get()};
  }

  /// Checks the last row's fit, and returns the root mean square of its errors.
  [[nodiscard]] double checked_error(int n, const thrust::host_vector<float>& own,
                                     const thrust::host_vector<float>& other) const {
    const int first = starts.end()[-2];
    const Plain x(starts.back() - first, n, [&](int row, int col) { return other[others[first + row] * n + col]; });
    const Plain y(x.rows, 1, [&](int row, int /*col*/) { return values[first + row]; });
    const Plain w(n, 1, [&](int row, int /*col*/) { return own[own.size() - n + row]; });
    const Plain expected = solve(
        x.transposed() * x + Plain(n, n, [](int row, int col) { return row == col ? ridge : 0; }), x.transposed() * y);
    example::expect((w - expected).norm() < 1e-3 * expected.norm(), "a fit");
    return (x * w - y).norm() / std::sqrt(x.rows);
  }

  std::vector<int> starts, others;
  std::vector<float> values;
  thrust::device_vector<int> device_starts, device_others;
  thrust::device_vector<float> device_values;
};

template <int N, int Threads>
void train(const Side& by_user, const Side& by_item) {
  std::mt19937 random(N);  // NOLINT(bugprone-random-generator-seed): every run starts alike
  std::vector<float> guess(items * N);
  for (float& entry : guess) entry = std::normal_distribution(0.0F, 0.1F)(random);
  thrust::device_vector<float> item_vectors = guess;
  thrust::device_vector<float> user_vectors(users * N);
  const auto refit = [](const Side& side, const thrust::device_vector<float>& other,
                        thrust::device_vector<float>& own) {
    batchol::launch<fit<N, Threads>>("fit",
                                     {.blocks = std::ssize(side.starts) - 1,
                                      .threads = Threads,
                                      .shared_bytes = sizeof(typename Gram<N>::TempStorage)},
                                     side.ratings(), other.data().get(), own.data().get());
  };

  refit(by_user, item_vectors, user_vectors);
  const double first_error = by_user.checked_error(N, user_vectors, item_vectors);
  for (int sweep = 0; sweep < 3; ++sweep) {
    refit(by_item, user_vectors, item_vectors);
    static_cast<void>(by_item.checked_error(N, item_vectors, user_vectors));
    refit(by_user, item_vectors, user_vectors);
  }
  const float fused = example::microseconds([&] { refit(by_user, item_vectors, user_vectors); });
  const double error = by_user.checked_error(N, user_vectors, item_vectors);
  example::expect(error < first_error, "the error has not fallen");

  constexpr int chunk = users / 5;
  thrust::device_vector<float> rows(std::size_t{chunk} * rated * N);
  thrust::device_vector<float> fits(users * N);
  thrust::device_vector<int> info(chunk);
  const Batch<float> x = batchol::row_major(rows.data(), {.rows = rated, .cols = N, .count = chunk});
  const Batch<const float> y = batchol::col_major(by_user.ratings().values, {.rows = rated, .cols = 1, .count = users});
  const Batch<float> w = batchol::col_major(fits.data(), {.rows = N, .cols = 1, .count = users});
  const float separate = example::microseconds([&] {
    for (int first = 0; first < users; first += chunk) {
      batchol::launch<gather>("gather", {.blocks = chunk, .threads = 256}, by_user.ratings(), first,
                              item_vectors.data().get(), x);
      batchol::least_squares(x, y.slice(first, chunk), w.slice(first, chunk), info.data(), {.ridge = ridge});
    }
  });
  static_cast<void>(by_user.checked_error(N, fits, item_vectors));
  std::printf(
      "n = %d: a user's error fell from %.3f to %.3f; %d fits of %d rows take %.0f us in one kernel, %.0f us in "
      "separate calls\n",
      N, first_error, error, users, rated, fused, separate);
}

template <class Add>
void for_each_rating(Add add) {
  for (int user = 0; user < users; ++user) {
    for (int k = 0; k < rated; ++k) {
      const int item = (user * 37 + k * (items / rated - 1)) % items;
      add(user, item, static_cast<float>((user % 7 - 3) * (item % 5 - 2) + (user % 3 - 1) * (item % 4)) / 4 + 1);
    }
  }
}

}  // namespace

int main() {
  return example::run([] {
    const Side by_user(users, [](auto add) { for_each_rating(add); });
    const Side by_item(
        items, [](auto add) { for_each_rating([&](int user, int item, float value) { add(item, user, value); }); });
    train<32, 32>(by_user, by_item);
    train<64, 128>(by_user, by_item);
    train<128, 256>(by_user, by_item);
  });
}
