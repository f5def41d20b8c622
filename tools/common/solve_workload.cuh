// A batch to time the solves and the inverses on: made, restored and checked on the device.
#pragma once

#include <concepts>
#include <cstdint>
#include <limits>

#include "common/kernels.cuh"
#include "common/solution_check.cuh"

namespace batchol::tools {

/// Fills `b` with noise, or with identities.
template <Scalar T>
__global__ void fill_sides(Batch<T> b, bool identity) {
  detail::for_each_in_grid(b.count() * b.rows() * b.cols(), [&](std::int64_t e) {
    T value = noise(2 * e);
    if constexpr (ComplexScalar<T>) value.imag(noise(2 * e + 1));
    if (identity) value = e % b.stride() % (b.rows() + 1) == 0 ? 1 : 0;
    b[0].data()[e] = value;
  });
}

/// How a workload departs from noise in plain storage: B is the identity, or all batches are interleaved.
enum class Variety { plain, identity, interleaved };

/// Packed column-major covariance matrices A, their lower factors L, and right-hand sides B. A call is timed on
/// `matrices()`, a copy of A for `posv` and else of L, and on `sides()`, a copy of B.
template <Scalar T>
class SolveWorkload {
 public:
  void prepare(std::int64_t n, std::int64_t nrhs, std::int64_t count, Variety variety = Variety::plain) {
    const bool mingled = variety == Variety::interleaved;
    const bool same_matrices = n == n_ && count <= filled_ && !mingled && !interleaved_;
    interleaved_ = mingled;
    n_ = n;
    nrhs_ = nrhs;
    count_ = count;
    const LaunchConfig filling = {.blocks = 2048, .threads = workload_threads};
    b_.reserve(n * nrhs * count);
    sides_.reserve(n * nrhs * count);
    if (nrhs > 0) launch<fill_sides<T>>("fill", filling, rectangles(b_), variety == Variety::identity);
    if (same_matrices) return;

    filled_ = 0;
    for (DeviceArray<T>* array : {&a_, &l_, &matrices_}) array->reserve(n * n * count);
    info_.reserve(count);
    launch<fill_covariances<T>>("fill", filling, squares(a_));
    potrf(squares(a_), squares(l_), info(), {.choice = "native", .zero_other = true});
    filled_ = count;
  }

  [[nodiscard]] Batch<T> factors() const { return squares(l_); }
  [[nodiscard]] Batch<T> matrices() const { return squares(matrices_); }
  [[nodiscard]] Batch<T> sides() const { return rectangles(sides_); }
  [[nodiscard]] int* info() const { return info_.get(); }

  /// Puts back what `Op` overwrites.
  template <class Op>
  void restore() const {
    const auto copy = [](const DeviceArray<T>& to, const DeviceArray<T>& from, std::int64_t elements) {
      check_cuda(cudaMemcpyAsync(to.get(), from.get(), sizeof(T) * elements, cudaMemcpyDeviceToDevice),
                 "restoring input");
    };
    if (!detail::InverseOperation<Op>) copy(sides_, b_, n_ * nrhs_ * count_);
    if (!detail::SolveOperation<Op>) copy(matrices_, std::same_as<Op, Posv> ? a_ : l_, n_ * n_ * count_);
  }

  template <class Op>
  void run(const Options& options) const {
    if constexpr (std::same_as<Op, Trsm>) trsm(factors(), sides(), options);
    if constexpr (std::same_as<Op, Potrs>) potrs(factors(), sides(), options);
    if constexpr (std::same_as<Op, Posv>) posv(matrices(), sides(), info(), options);
    if constexpr (std::same_as<Op, Trtri>) trtri(matrices(), info(), options);
    if constexpr (std::same_as<Op, Potri>) potri(matrices(), info(), options);
  }

  /// Whether `Op`'s results are right: all, or about `sample` of them.
  template <class Op>
  [[nodiscard]] bool is_right(std::int64_t sample = std::numeric_limits<std::int64_t>::max()) {
    constexpr bool triangular = std::same_as<Op, Trsm> || std::same_as<Op, Trtri>;
    const Operator<T> m = triangular ? Operator<T>{factors(), Form::lower} : Operator<T>{squares(a_), Form::whole};
    if (!detail::InverseOperation<Op>)
      return check_.holds(m, {sides(), Form::whole}, {rectangles(b_), Form::whole}, sample);
    return check_.holds(m, {matrices(), triangular ? Form::lower : Form::hermitian}, {matrices(), Form::identity},
                        sample);
  }

 private:
  [[nodiscard]] Batch<T> squares(const DeviceArray<T>& array) const {
    return packed(array.get(), {.rows = n_, .cols = n_, .count = count_}, interleaved_);
  }
  [[nodiscard]] Batch<T> rectangles(const DeviceArray<T>& array) const {
    return packed(array.get(), {.rows = n_, .cols = nrhs_, .count = count_}, interleaved_);
  }

  std::int64_t n_ = 0, nrhs_ = 0, count_ = 0, filled_ = 0;
  bool interleaved_ = false;
  DeviceArray<T> a_, l_, matrices_, b_, sides_;
  DeviceArray<int> info_;
  SolutionCheck<T> check_;
};

/// What `SolveWorkload::run` would call, with no memory behind it.
template <class Op, Scalar T>
auto solve_call(std::int64_t n, std::int64_t nrhs, std::int64_t count, bool mingled, const Options& options) {
  const auto l = packed<T>(nullptr, {.rows = n, .cols = n, .count = count}, mingled);
  [[maybe_unused]] const auto b = packed<T>(nullptr, {.rows = n, .cols = nrhs, .count = count}, mingled);
  if constexpr (std::same_as<Op, Trsm>) return detail::trsm_call<Automatic>(l, b, options);
  if constexpr (std::same_as<Op, Potrs>) return detail::potrs_call<Automatic>(l, b, options);
  if constexpr (std::same_as<Op, Posv>) return detail::posv_call<Automatic>(l, b, nullptr, options);
  if constexpr (std::same_as<Op, Trtri>) return detail::trtri_call<Automatic>(l, nullptr, options);
  if constexpr (std::same_as<Op, Potri>) return detail::potri_call<Automatic>(l, nullptr, options);
}

}  // namespace batchol::tools
