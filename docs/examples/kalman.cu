// The kernels of kalman_step.cuh, checked against the textbook's equations on the host, and timed beside separate calls
// of cuBLAS and batchol. Link it with -lcublas.
#include <cmath>
#include <cstdint>
#include <cstdio>
#include <list>
#include <random>
#include <vector>

#include <cublas_v2.h>
#include <thrust/device_vector.h>

#include <batchol/potrf.cuh>
#include <batchol/potrf_update.cuh>
#include <batchol/trsm.cuh>

#include "example.cuh"
#include "kalman_step.cuh"
#include "plain.hpp"

namespace {

using batchol::Batch;
using example::Plain;

constexpr int filters = 20'000;
/// The filters repeat this many models.
constexpr int models = 7;

/// Owns a batch for each operand.
class Memory {
 public:
  /// Item k is `values[k % models]`.
  Batch<float> batch(const std::vector<Plain>& values) {
    std::vector<float> all;
    for (int k = 0; k < filters; ++k)
      all.insert(all.end(), values[k % models].elements.begin(), values[k % models].elements.end());
    return batchol::col_major(arrays_.emplace_back(all).data(),
                              {.rows = values[0].rows, .cols = values[0].cols, .count = filters});
  }

  Batch<float> zeros(int rows, int cols) { return batch(std::vector(models, Plain(rows, cols))); }

 private:
  std::list<thrust::device_vector<float>> arrays_;
};

__global__ void copy_items(Batch<float> to, Batch<float> from, bool clears) {
  const auto rows = static_cast<unsigned>(to.rows());
  for (unsigned e = threadIdx.x; e < rows * to.cols(); e += blockDim.x)
    to[blockIdx.x](e % rows, e / rows) = clears ? 0 : from[blockIdx.x](e % rows, e / rows);
}

/// The same steps, a call at a time.
class SeparateCalls {
 public:
  SeparateCalls(int n, int m) : n_(n), m_(m) {
    example::expect(cublasCreate(&handle_) == CUBLAS_STATUS_SUCCESS, "no cuBLAS");
  }
  ~SeparateCalls() { cublasDestroy(handle_); }
  SeparateCalls(const SeparateCalls&) = delete;
  SeparateCalls& operator=(const SeparateCalls&) = delete;

  void covariance_step(const kalman::Step& step) {
    const Batch<float> w = stack_.block(0, 0, m_, n_);
    const Batch<float> s = joint_.block(0, 0, m_, m_);
    predict(step, step.next_p);
    gemm(step.next_p, 1, product_, step.f.transposed());
    gemm(w, 0, step.h, step.next_p);
    copy(s, step.r);
    gemm(s, 1, w, step.h.transposed());
    batchol::potrf(s, info_.data());
    batchol::trsm(s, w);
    batchol::trsm(s, y_);
    gemm(step.next_x, 1, w.transposed(), y_);
    gemm(step.next_p, 1, w.transposed(), w, -1);
  }

  void square_root_step(const kalman::Step& step) {
    const Batch<float> prior = stack_.block(m_, 0, n_, n_);
    const Batch<float> l = joint_.block(0, 0, m_, m_);
    predict(step, prior);
    batchol::potrf_update(prior, product_, info_.data());
    gemm(stack_.block(0, 0, m_, n_), 0, step.h, prior);
    copy(joint_, joint_, /*clears=*/true);
    copy(l, step.r);
    batchol::potrf_update(joint_, stack_, info_.data());
    batchol::trsm(l, y_);
    gemm(step.next_x, 1, joint_.block(m_, 0, n_, m_), y_);
    copy(step.next_p, joint_.block(m_, m_, n_, n_));
  }

 private:
  /// What both forms begin with: F x, F P, z - H F x, and a copy of Q.
  void predict(const kalman::Step& step, Batch<float> q) {
    gemm(step.next_x, 0, step.f, step.x);
    gemm(product_, 0, step.f, step.p);
    copy(y_, step.z);
    gemm(y_, 1, step.h, step.next_x, -1);
    copy(q, step.q);
  }

  static void copy(Batch<float> to, Batch<float> from, bool clears = false) {
    batchol::launch<copy_items>("copy", {.blocks = filters, .threads = 64}, to, from, clears);
  }

  /// C = beta C + alpha A B.
  void gemm(Batch<float> c, float beta, Batch<float> a, Batch<float> b, float alpha = 1) {
    const auto op = [](Batch<float> x) { return x.layout() == batchol::Layout::col_major ? CUBLAS_OP_N : CUBLAS_OP_T; };
    const auto size = [](std::int64_t extent) { return static_cast<int>(extent); };
    example::expect(
        cublasSgemmStridedBatched(handle_, op(a), op(b), size(c.rows()), size(c.cols()), size(a.cols()), &alpha,
                                  a[0].data(), size(a.ld()), a.stride(), b[0].data(), size(b.ld()), b.stride(), &beta,
                                  c[0].data(), size(c.ld()), c.stride(), filters) == CUBLAS_STATUS_SUCCESS,
        "a product failed");
  }

  int n_, m_;
  cublasHandle_t handle_ = nullptr;
  Memory memory_;
  Batch<float> product_ = memory_.zeros(n_, n_), stack_ = memory_.zeros(m_ + n_, n_),
               joint_ = memory_.zeros(m_ + n_, m_ + n_), y_ = memory_.zeros(m_, 1);
  thrust::device_vector<int> info_ = thrust::device_vector<int>(filters);
};

/// A random model for each of the first filters, and the step that the textbook gives.
struct Models {
  Models(int n, int m) {
    std::mt19937 random(n);
    const auto noise = [&](int rows, int cols, double size) {
      return Plain(rows, cols, [&](int /*row*/, int /*col*/) { return std::normal_distribution(0.0, size)(random); });
    };
    const auto factor = [&](int order) {
      const Plain entries = noise(order, order, 0.3 / std::sqrt(order));
      return Plain(order, order,
                   [&](int row, int col) { return row > col ? entries(row, col) : static_cast<double>(row == col); });
    };
    for (int k = 0; k < models; ++k) {
      const Plain& a = f.emplace_back(noise(n, n, 1 / std::sqrt(n)));
      const Plain& c = h.emplace_back(noise(m, n, 1 / std::sqrt(n)));
      const Plain predicted = a * x.emplace_back(noise(n, 1, 1));
      const Plain prior = a * square(p.emplace_back(factor(n))) * a.transposed() + square(q.emplace_back(factor(n)));
      const Plain gain = solve(c * prior * c.transposed() + square(r.emplace_back(factor(m))), c * prior).transposed();
      next_x.push_back(predicted + gain * (z.emplace_back(noise(m, 1, 1)) - c * predicted));
      next_p.push_back(prior - gain * c * prior);
    }
  }

  static Plain square(const Plain& root) { return root * root.transposed(); }

  kalman::Step step(Memory& memory, bool roots) const {
    const auto covariances = [&](std::vector<Plain> factors) {
      for (Plain& factor : factors) factor = roots ? factor : square(factor);
      return memory.batch(factors);
    };
    return {memory.batch(f),
            covariances(q),
            memory.batch(h),
            covariances(r),
            memory.batch(z),
            memory.batch(x),
            covariances(p),
            memory.zeros(f[0].rows, 1),
            memory.zeros(f[0].rows, f[0].rows)};
  }

  void check(const kalman::Step& step, bool roots) const {
    const auto fetched = [](Batch<float> batch, int item) {
      std::vector<float> values(batch.rows() * batch.cols());
      example::check(
          cudaMemcpy(values.data(), batch[item].data(), sizeof(float) * values.size(), cudaMemcpyDeviceToHost));
      return Plain(static_cast<int>(batch.rows()), static_cast<int>(batch.cols()),
                   [&](int row, int col) { return values[row + col * batch.rows()]; });
    };
    for (int item = filters - models; item < filters; ++item) {
      const Plain found = fetched(step.next_p, item);
      example::expect((fetched(step.next_x, item) - next_x[item % models]).norm() < 1e-4, "the state");
      example::expect(((roots ? square(found) : found) - next_p[item % models]).norm() < 1e-4, "the covariance");
    }
  }

  /// `q`, `r` and `p` are factors.
  std::vector<Plain> f, q, h, r, z, x, p, next_x, next_p;
};

template <int N, int M, int Lanes>
void compare() {
  static_assert(filters * Lanes % kalman::threads == 0);
  const batchol::LaunchConfig grid = {.blocks = filters * Lanes / kalman::threads, .threads = kalman::threads};
  const Models given(N, M);
  SeparateCalls calls(N, M);
  for (const bool roots : {false, true}) {
    const auto timed = [&](auto work) {
      Memory memory;
      const kalman::Step step = given.step(memory, roots);
      const float time = example::microseconds([&] { work(step); });
      given.check(step, roots);
      return time;
    };
    const float fused = timed([&](const kalman::Step& step) {
      if (roots) return batchol::launch<kalman::square_root_step<N, M, Lanes>>("square root", grid, step);
      batchol::launch<kalman::covariance_step<N, M, Lanes>>("covariance", grid, step);
    });
    const float separate =
        timed([&](const kalman::Step& step) { roots ? calls.square_root_step(step) : calls.covariance_step(step); });
    std::printf("%d filters of %d / %d, %s form: %.0f us in one kernel, %.0f us in separate calls\n", filters, N, M,
                roots ? "square-root" : "covariance", fused, separate);
  }
}

}  // namespace

int main() {
  return example::run([] {
    compare<12, 6, 16>();
    compare<16, 8, 16>();
    compare<32, 16, 32>();
  });
}
