// batchol::device's products, updates and Gram matrices, called from kernels that are not the library's.
#include <vector>

#include <batchol/device.cuh>

#include "support/solve.cuh"

using namespace batchol;
using namespace batchol::test;

namespace {

/// The largest difference between an item and `expected(row, col)`, in roundoffs. It keeps a NaN.
template <Scalar T, class Expected>
double distance_from(const Matrices<T>& found, int item, Expected expected) {
  const Dense matrix = dense(found, item);
  double most = 0;
  for (int e = 0; e < found.n * found.cols; ++e) {
    const auto gap =
        static_cast<double>(std::abs(matrix.elements[e] - expected(e % found.n, e / found.n)) / roundoff<T>);
    if (!(gap <= most) && !std::isnan(most)) most = gap;
  }
  return most;
}

Dense product_of(const Dense& a, const Dense& b) {
  Dense c(a.rows, b.cols);
  for (int e = 0; e < a.rows * b.cols * a.cols; ++e)
    c.elements[e / a.cols] += a(e / a.cols % a.rows, e % a.cols) * b(e % a.cols, e / a.cols / a.rows);
  return c;
}

/// With A of `M` x `K`: C = C A A^H in place; then C's lower triangle is reduced by A A^H, and H = H + A^H A.
template <class Blas, int Group, int Threads, int M, int K, Scalar T>
__global__ void use_blas(Batch<T> a, Batch<T> c, Batch<T> h) {
  __shared__ device::SmallMatrix<T, M, K> held[Threads / Group];
  __shared__ device::SmallMatrix<T, M> squares[Threads / Group];
  const unsigned item = threadIdx.x / Group;
  auto& x = held[item];
  Blas::copy(x, device::sized<M, K>(a[item]));
  Blas::multiply(squares[item], x, device::adjoint(x));
  Blas::multiply(squares[item], device::sized<M, M>(c[item]), squares[item]);
  Blas::template subtract_product<device::Fill::lower>(squares[item], x, device::adjoint(x));
  Blas::copy(device::sized<M, M>(c[item]), squares[item]);
  Blas::template add_product<device::Fill::hermitian>(device::sized<K, K>(h[item]),
                                                      device::adjoint(device::sized<M, K>(a[item])), x);
}

template <Scalar T, class Blas, int Group, int Threads, int M, int K>
void check_blas() {
  CAPTURE(Group);
  constexpr int count = Threads / Group;
  const auto a = noise_batch<T>({.n = M, .count = count, .cols = K});
  const auto c = noise_batch<T>({.n = M, .count = count});
  const auto h = noise_batch<T>({.n = K, .count = count});
  Stored stored_a(a, {.layout = Layout::row_major, .whole = true});
  Stored stored_c(c, {.padding = 1, .whole = true});
  Stored stored_h(h, {.whole = true});
  launch<use_blas<Blas, Group, Threads, M, K, T>>("test", {.blocks = 1, .threads = Threads}, stored_a.view(),
                                                  stored_c.view(), stored_h.view());
  for (const int item : {0, count - 1}) {
    const Dense outer = product_of(dense(a, item), dense(a, item).adjoint());
    const Dense triple = product_of(dense(c, item), outer);
    Dense inner = product_of(dense(a, item).adjoint(), dense(a, item));
    for (int e = 0; e < K * K; ++e) inner.elements[e] += dense(h, item).elements[e];
    CHECK(distance_from(stored_c.result().l, item,
                        [&](int i, int j) { return triple(i, j) - (j <= i ? outer(i, j) : 0); }) < 10 * M * K);
    CHECK(distance_from(stored_h.result().l, item, inner.hermitian()) < 10 * M);
  }
}

/// Makes a factor from zero with `K` vectors, adds the first two again, and takes out the first twice.
template <class Cholesky, int Group, int Threads, int N, int K, Scalar T>
__global__ void use_updates(Batch<T> x, Batch<T> l, int* info) {
  __shared__ typename Cholesky::TempStorage storage[Threads / Group];
  const unsigned item = threadIdx.x / Group;
  Cholesky cholesky(storage[item], static_cast<int>(l.rows()));
  cholesky.load_factor([](int, int) { return 0; });
  const int singular = cholesky.update(device::sized<N, 1>(x[item]));
  cholesky.update(device::sized<N, K>(x[item]));
  cholesky.update(device::sized<N, 2>(x[item]));
  cholesky.downdate(device::sized<N, 1>(x[item]));
  const int definite = cholesky.downdate(device::sized<N, 2>(x[item]));
  cholesky.store(l[item]);
  const int failed =
      cholesky.downdate(device::sized<N, 3>([](int row, int col) { return row == 2 && col == 1 ? 100 : 0; }));
  if (threadIdx.x % Group == Group - 1) info[item] = 100 * singular + 10 * definite + failed;
}

template <Scalar T, class Cholesky, int Group, int Threads, int N>
void check_updates(int n) {
  CAPTURE(Group);
  constexpr int vectors = N + 6;
  const auto x = noise_batch<T>({.n = n, .count = Threads / Group, .cols = vectors});
  Stored stored_x(x, {.whole = true});
  Stored l(Matrices<T>({.n = n, .count = x.count}), {});
  launch<use_updates<Cholesky, Group, Threads, N, vectors, T>>("test", {.blocks = 1, .threads = Threads},
                                                               stored_x.view(), l.view(), l.info());
  const Factored<T> result = l.result();
  CHECK(result.info == std::vector(x.count, 203));
  for (const int item : {0, x.count - 1}) {
    const Dense factor = dense(result.l, item);
    const Dense gram = product_of(dense(x, item), dense(x, item).adjoint());
    const Dense found = product_of(factor, factor.adjoint());
    for (int e = 0; e < n * n; ++e) CHECK(std::abs(found.elements[e] - gram.elements[e]) < 30 * vectors * roundoff<T>);
  }
}

/// The rows come in two parts. The fit is made twice: from the sums of Y, and by `potrs` on the given X^H Y.
template <Scalar T, int N, int Columns>
__global__ void use_gram(Batch<T> x, Batch<T> y, Batch<T> w, Batch<T> again, int* info) {
  using Gram = device::BlockGram<T, N, Columns>;
  __shared__ typename Gram::TempStorage storage;
  Gram gram(storage, static_cast<int>(x.cols()));
  constexpr int first = 3;
  gram.add_rows(first, x[0], y[0]);
  gram.add_rows(
      static_cast<int>(x.rows()) - first, [&](int row, int col) { return x[0](first + row, col); },
      [&](int row, int col) { return y[0](first + row, col); });
  const int status = gram.potrf(0.5);
  gram.solve(w[0]);
  gram.potrs(again[0], Columns);
  if (threadIdx.x == 0) *info = status;
}

template <Scalar T, int Columns>
void check_gram(Size size, int threads) {
  const auto x = noise_batch<T>(size);
  const auto y = items_of(noise_batch<T>({.n = size.n, .count = 20, .cols = Columns}), {19});
  Dense gram = product_of(dense(x, 0).adjoint(), dense(x, 0));
  for (int k = 0; k < size.cols; ++k) gram(k, k) += 0.5L;
  const Dense rhs = product_of(dense(x, 0).adjoint(), dense(y, 0));
  Matrices<T> rounded({.n = size.cols, .cols = Columns});
  for (int e = 0; e < Columns * size.cols; ++e) {
    rounded.elements[e] = static_cast<Real<T>>(rhs.elements[e].real());
    if constexpr (ComplexScalar<T>) rounded.elements[e].imag(static_cast<Real<T>>(rhs.elements[e].imag()));
  }
  Stored stored_x(x, {.layout = Layout::row_major, .whole = true});
  Stored stored_y(y, {.whole = true});
  Stored w(Matrices<T>({.n = size.cols, .cols = Columns}), {.whole = true});
  Stored again(rounded, {.whole = true});
  launch<use_gram<T, 20, Columns>>("test", {.blocks = 1, .threads = threads}, stored_x.view(), stored_y.view(),
                                   w.view(), again.view(), w.info());
  CHECK(w.result().info == std::vector{0});
  for (Stored<T>* fit : {&w, &again}) CHECK(solve_error(gram, dense(fit->result().l, 0), rhs) / roundoff<T> < 30);
}

}  // namespace

TEST_CASE_TEMPLATE("a thread, a warp and a block multiply small matrices", T, float, tools::Complex64) {
  check_blas<T, device::ThreadBlas, 1, 32, 3, 2>();
  check_blas<T, device::WarpBlas<8>, 8, 32, 7, 5>();
  check_blas<T, device::BlockBlas<96>, 96, 96, 19, 21>();
}

TEST_CASE_TEMPLATE("a thread, a warp and a block update and downdate a factor", T, float, tools::Complex64) {
  check_updates<T, device::ThreadCholesky<T, 5>, 1, 32, 5>(4);
  check_updates<T, device::WarpCholesky<T, 11, 8>, 8, 32, 11>(10);
  check_updates<T, device::BlockCholesky<T, 35>, 64, 64, 35>(34);
}

TEST_CASE_TEMPLATE("a block sums a Gram matrix row by row, and fits with it", T, ALL_SCALARS) {
  check_gram<T, 2>({3, 1, 5}, 32);
  check_gram<T, 2>({45, 1, 19}, 96);
  // A single column is summed apart if the unknowns fill their tiles.
  check_gram<T, 1>({3, 1, 5}, 32);
  check_gram<T, 1>({45, 1, 14}, 96);
}
