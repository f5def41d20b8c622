// Solves A x = b by Chebyshev iteration, preconditioned with A's diagonal blocks, which have mixed sizes.
//
// usage: block_jacobi [FILE.mtx]   a real positive definite matrix; without one, a Laplacian on a grid
#include <cmath>
#include <cstdio>
#include <vector>

#include <nvtx3/nvtx3.hpp>
#include <thrust/device_vector.h>
#include <thrust/inner_product.h>
#include <thrust/transform.h>

#include <batchol/potrf.cuh>
#include <batchol/potrs.cuh>
#include <batchol/summarize.cuh>

#include "example.cuh"
#include "quickstart/matrix_market.hpp"

namespace {

using batchol::tools::HermitianMatrix;
using Vector = thrust::device_vector<double>;

constexpr int largest_block = 32;

double entry(const HermitianMatrix& a, std::int64_t row, std::int64_t col) {
  return a.elements[row + col * a.n].real();
}

HermitianMatrix laplacian(int side) {
  HermitianMatrix a{.n = side * side, .is_complex = false, .elements = {}};
  for (int e = 0; e < a.n * a.n; ++e) {
    const int row = e % a.n;
    const int col = e / a.n;
    const int distance = std::abs(row % side - col % side) + std::abs(row / side - col / side);
    a.elements.emplace_back(distance == 0 ? 4 : -static_cast<int>(distance == 1));
  }
  return a;
}

/// y = A x, with compressed rows.
__global__ void multiply(int n, const int* starts, const int* cols, const double* values, const double* x, double* y) {
  const int row = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  if (row >= n) return;
  double sum = 0;
  for (int e = starts[row]; e < starts[row + 1]; ++e) sum += values[e] * x[cols[e]];
  y[row] = sum;
}

class Sparse {
 public:
  explicit Sparse(const HermitianMatrix& a) : n_(static_cast<int>(a.n)) {
    std::vector<int> starts = {0};
    std::vector<int> cols;
    std::vector<double> values;
    for (int row = 0; row < n_; ++row) {
      for (int col = 0; col < n_; ++col) {
        if (entry(a, col, row) == 0) continue;
        cols.push_back(col);
        values.push_back(entry(a, col, row));
      }
      starts.push_back(static_cast<int>(cols.size()));
    }
    starts_ = starts;
    cols_ = cols;
    values_ = values;
  }

  void apply(const Vector& x, Vector& y) const {
    const nvtx3::scoped_range range("multiply");
    multiply<<<(n_ + 127) / 128, 128>>>(n_, starts_.data().get(), cols_.data().get(), values_.data().get(),
                                        x.data().get(), y.data().get());
  }

 private:
  int n_;
  thrust::device_vector<int> starts_, cols_;
  Vector values_;
};

/// The factors of A's diagonal blocks, packed one after another, and the vector that they are applied to.
class BlockJacobi {
 public:
  explicit BlockJacobi(const HermitianMatrix& a) : vector_(a.n) {
    const nvtx3::scoped_range range("set up block Jacobi");
    // A block ends where its next unknown has nothing to do with it.
    std::vector<int> orders;
    std::vector<double> elements;
    for (int first = 0; first < a.n; first += orders.back()) {
      int n = 1;
      const auto joins = [&](int row) {
        for (int col = first; col < row; ++col) {
          if (entry(a, row, col) != 0) return true;
        }
        return row - first < largest_block / 4;
      };
      while (n < largest_block && first + n < a.n && joins(first + n)) ++n;
      for (int e = 0; e < n * n; ++e) elements.push_back(entry(a, first + e % n, first + e / n));
      orders.push_back(n);
    }
    orders_ = orders;
    elements_ = elements;

    std::vector<double*> blocks = {elements_.data().get()};
    std::vector<double*> pieces = {vector_.data().get()};
    for (std::size_t block = 1; block < orders.size(); ++block) {
      blocks.push_back(blocks.back() + orders[block - 1] * orders[block - 1]);
      pieces.push_back(pieces.back() + orders[block - 1]);
    }
    blocks_ = blocks;
    pieces_ = pieces;

    thrust::device_vector<int> info(orders.size());
    thrust::device_vector<batchol::Summary> summary(1);
    batchol::potrf(factors(), info.data());
    batchol::summarize(info.data(), info.size(), summary.data());
    if (const batchol::Summary failed = summary[0]; failed.failures > 0) {
      throw std::invalid_argument("the matrix is not positive definite, as block " + std::to_string(failed.first) +
                                  " shows");
    }
    std::printf("%zu blocks of orders %d to %d\n", orders.size(), std::ranges::min(orders), std::ranges::max(orders));
  }

  /// M^-1 r, until the next call.
  const Vector& apply(const Vector& r) {
    const nvtx3::scoped_range range("precondition");
    vector_ = r;
    batchol::potrs(factors(),
                   batchol::col_major(pieces_.data(), {.rows = largest_block, .cols = 1, .count = orders_.size()}));
    return vector_;
  }

 private:
  batchol::Batch<double> factors() {
    return batchol::col_major(blocks_.data(), {.rows = largest_block, .cols = largest_block, .count = orders_.size()})
        .with_orders(orders_.data())
        .with_lds(orders_.data());
  }

  Vector elements_, vector_;
  thrust::device_vector<int> orders_;
  thrust::device_vector<double*> blocks_, pieces_;
};

double norm(const Vector& x) { return std::sqrt(thrust::inner_product(x.begin(), x.end(), x.begin(), 0.0)); }

/// y = alpha x + beta y.
void combine(double alpha, const Vector& x, double beta, Vector& y) {
  using namespace thrust::placeholders;
  thrust::transform(x.begin(), x.end(), y.begin(), y.begin(), alpha * _1 + beta * _2);
}

void solve(const HermitianMatrix& matrix) {
  if (matrix.is_complex || matrix.n == 0)
    throw std::invalid_argument("this example takes a real matrix that is not empty");
  const Sparse a(matrix);
  BlockJacobi preconditioner(matrix);
  std::vector<double> start(matrix.n);
  for (int i = 0; i < matrix.n; ++i) start[i] = std::sin(1.0 + i * i);
  Vector d = start;
  Vector product(matrix.n);
  Vector b(matrix.n);
  a.apply(d, b);

  // The power method finds the largest eigenvalue of M^-1 A.
  double largest = 0;
  for (int step = 0; step < 100; ++step) {
    a.apply(d, product);
    combine(1 / norm(d), preconditioner.apply(product), 0, d);
    largest = 1.1 * norm(d);
  }

  // The smallest is unknown, so each round reaches ten times lower, and is long enough to gain four digits there.
  Vector x(matrix.n);
  Vector r = b;
  int steps = 0;
  for (int digits = 1; digits <= 9 && norm(r) > 1e-9 * norm(b); ++digits) {
    const nvtx3::scoped_range range("Chebyshev round");
    const double smallest = largest * std::pow(0.1, digits);
    const double centre = (largest + smallest) / 2;
    const double radius = (largest - smallest) / 2;
    double rho = radius / centre;
    combine(1 / centre, preconditioner.apply(r), 0, d);
    for (int step = 0; step < 5 * std::sqrt(largest / smallest); ++step, ++steps) {
      combine(1, d, 1, x);
      a.apply(d, product);
      combine(-1, product, 1, r);
      const double next = 1 / (2 * centre / radius - rho);
      combine(2 * next / radius, preconditioner.apply(r), next * rho, d);
      rho = next;
    }
  }

  a.apply(x, r);
  combine(1, b, -1, r);
  std::printf("order %lld: a relative residual of %.1e after %d steps\n", static_cast<long long>(matrix.n),
              norm(r) / norm(b), steps);
  example::expect(norm(r) <= 1e-8 * norm(b), "the iteration has not converged");
}

}  // namespace

int main(int argc, char** argv) {
  return example::run([&] { solve(argc > 1 ? batchol::tools::read_matrix_market_file(argv[1]) : laplacian(25)); });
}
