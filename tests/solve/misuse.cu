// Promise 8 for the operations that take more than one batch.
#include <batchol/batchol.cuh>

#include "support/solve.cuh"

using namespace batchol;
using namespace batchol::test;

TEST_CASE("mismatched operands throw before anything is written") {
  Stored matrices(spd_batch<double>({.n = 4, .count = 3}), {});
  Stored sides(noise_batch<double>({.n = 4, .count = 3, .cols = 4}), {.whole = true});
  const Batch<double> a = matrices.view();
  const Batch<double> b = sides.view();
  int* const info = matrices.info();
  double* const memory = b[0].data();
  const tools::DeviceArray<double> out(12);
  const auto shaped = [&](int rows, int cols, int count) {
    return col_major(memory, {.rows = rows, .cols = cols, .count = count});
  };
  const auto repeated = col_major(memory, {.rows = 4, .cols = 4, .count = 3, .stride = 0});

  check_rejected("batchol::potrs: b has 3 rows; expected 4", [&] { potrs(a, shaped(3, 4, 3)); });
  check_rejected("batchol::potrs: l has 3 items; expected 2", [&] { potrs(a, shaped(4, 1, 2)); });
  check_rejected("l has 4 rows and 2 cols; expected square", [&] { potrs(shaped(4, 2, 3), a); });
  check_rejected("b is written, but with stride 0", [&] { potrs(a, repeated); });
  check_rejected("overlaps l", [&] { potrs(b, shaped(4, 1, 3)); });
  check_rejected("b is null", [&] { potrs(a, shape_only<double>(4, 3)); });
  check_rejected("batchol::trsm: b has 2 cols; expected 4", [&] { trsm(a, shaped(4, 2, 3), {.side = Side::right}); });
  check_rejected("side is 2", [&] { trsm(a, b, {.side = static_cast<Side>(2)}); });  // NOLINT(clang-analyzer-*)
  check_rejected("batchol::posv: b has 2 rows; expected 4", [&] { posv(a, shaped(2, 2, 3), info); });
  check_rejected("batchol::posv: a has 3 items; expected 1", [&] { posv(a, shaped(4, 2, 1), info); });
  check_rejected("batchol::posv: info is null", [&] { posv(a, b, nullptr); });
  check_rejected("batchol::posv: choice \"sweep\" is unknown", [&] { posv(a, b, info, {.choice = "sweep"}); });
  check_rejected("batchol::potri: l has 4 rows and 2 cols", [&] { potri(shaped(4, 2, 3), info); });
  check_rejected("batchol::trtri: l is written, but with stride 0", [&] { trtri(repeated, info); });
  check_rejected("batchol::potrf: l has 2 rows; expected 4", [&] { potrf(a, shaped(2, 2, 3), info); });
  check_rejected("batchol::potrf: l has 2 items; expected 3", [&] { potrf(a, shaped(4, 4, 2), info); });
  check_rejected("overlaps a", [&] { potrf(a, a, info); });
  check_rejected("batchol::potrf_jitter: jitter is null", [&] { potrf_jitter(a, b, info, nullptr); });
  check_rejected("first_shift is 0", [&] { potrf_jitter(a, b, info, out, {.first_shift = 0}); });
  check_rejected("growth is 1", [&] { potrf_jitter(a, b, info, out, {.growth = 1}); });
  check_rejected("scale is 3", [&] {
    potrf_jitter(a, b, info, out, {.scale = static_cast<ShiftScale>(3)});
  });  // NOLINT(clang-analyzer-*)
  check_rejected("tries is -1", [&] { potrf_jitter(a, b, info, out, {.tries = -1}); });
  check_rejected("batchol::logdet: out (24 bytes) overlaps l", [&] { logdet(b, memory + 5); });
  check_rejected("batchol::mahalanobis: x has 3 rows; expected 4", [&] { mahalanobis(a, shaped(3, 1, 3), out); });
  check_rejected("scratch has 8 bytes",
                 [&] { mahalanobis(a, b, out, {.scratch = {nullptr, 8}, .choice = "composed"}); });
  check_rejected("batchol::potrf_residual: l has 2 items", [&] { potrf_residual(a, shaped(4, 4, 2), out); });
  check_rejected("batchol::summarize: count is -1", [&] { summarize(info, -1, nullptr); });
  CHECK(matrices.untouched());
  CHECK(sides.untouched());
}

TEST_CASE("a bad pin for posv's second step throws before its first") {
  constexpr int n = 240;  // which no fused kernel takes, whatever the table says
  Stored matrices(spd_batch<double>({.n = n}), {});
  Stored sides(noise_batch<double>({.n = n, .cols = 1}), {.whole = true});
  const ScopedVariable pin("BATCHOL_POTRS_CHOICE", "tiny");
  check_rejected("BATCHOL_POTRS_CHOICE \"tiny\" cannot run",
                 [&] { posv(matrices.view(), sides.view(), matrices.info()); });
  CHECK(matrices.untouched());
}
