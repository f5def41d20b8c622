// The orders that each kernel family must accept, as docs/selection.md states them for an H100.
#pragma once

#include <array>
#include <map>
#include <string_view>
#include <vector>

#include <batchol/select/pin.hpp>

namespace batchol::test {

struct Range {
  std::string_view family;
  /// The largest order for f32, f64, c32 and c64, which every member accepts.
  std::array<int, 4> largest;
  /// Whether the next order is refused.
  bool is_limit = true;
  /// Whether it is the GPU's shared memory that sets it.
  bool needs_h100 = false;
  /// The right-hand sides that it accepts at that order.
  int nrhs = 1000;
};

inline constexpr int any_order = 40'000;

constexpr Range up_to(std::string_view family, int n) { return {family, {n, n, n, n}, n != any_order}; }

inline const std::map<std::string_view, std::vector<Range>> listed_ranges = [] {
  const std::vector<Range> factorizations = {{"tiny", {48, 32, 32, 32}},
                                             up_to("thread", 8),
                                             {"cta", {328, 232, 232, 160}, true, true},
                                             {"warp_tasks", {576, 448, 448, 352}, true, true},
                                             {"resident", {64, 64, 64, 64}, true, true},
                                             {"lpanel", {3600, 3600, 3600, 1800}, false, true},
                                             up_to("tiled", any_order),
                                             up_to("tiled_fma", any_order),
                                             up_to("dataflow", any_order),
                                             up_to("blocked", any_order),
                                             up_to("vendor", any_order),
                                             up_to("composed", 0)};  // it is for mixed sizes
  const Range resident = {"resident", {328, 232, 232, 160}, false, true};
  const std::vector<Range> solves = {up_to("tiny", 32),
                                     resident,
                                     {"cta", {296, 216, 216, 144}, true, true},
                                     up_to("thread", 8),
                                     up_to("wavefront", any_order),
                                     {"sweep", {10'000, 3000, 3000, 192}, false, true},
                                     up_to("tiled", any_order),
                                     up_to("tiled_fma", any_order),
                                     up_to("dataflow", any_order),
                                     up_to("vendor", any_order)};
  const std::vector<Range> inverses = {up_to("tiny", 32),
                                       {"cta", {312, 216, 216, 144}, true, true},
                                       up_to("tiled", any_order),
                                       up_to("tiled_fma", any_order),
                                       up_to("dataflow", any_order)};
  const Range walk = {"cta", {184, 128, 128, 80}, false, true};
  const Range scan = {"scan", {64, 48, 48, 32}, false, true};
  return std::map<std::string_view, std::vector<Range>>{
      {"potrf", factorizations},
      {"potrf_jitter", factorizations},
      {"trsm", solves},
      {"potrs", solves},
      {"posv",
       {up_to("tiny", 32),
        up_to("thread", 8),
        {"cta", {328, 232, 232, 160}, true, true},
        {"warp_tasks", {320, 224, 232, 160}, true, true},
        up_to("composed", any_order)}},
      {"trtri", inverses},
      {"potri", inverses},
      {"poinv",
       {{"tiny", {32, 32, 16, 16}}, {"warp_tasks", {288, 208, 216, 144}, true, true}, up_to("composed", any_order)}},
      {"potrf_update",
       {up_to("tiny", 32), {"sweep", {2700, 1300, 1400, 650}, false, true}, up_to("wavefront", any_order)}},
      {"pstrf", {up_to("tiny", 32), {"cta", {328, 232, 232, 160}, true, true}, up_to("blocked", any_order)}},
      {"potrf_backward",
       {{"thread", {6, 6, 6, 4}}, {"cta", {192, 136, 136, 88}, true, true}, up_to("composed", any_order)}},
      {"least_squares",
       {{"tiny", {8, 5, 5, 3}, true, false, 4},
        {"cta", {256, 192, 192, 128}, false, true, 5},
        up_to("composed", any_order)}},
      {"block_tridiagonal_potrf", {{"tiny", {16, 12, 12, 6}}, walk, scan, up_to("composed", any_order)}},
      {"block_tridiagonal_potrs", {walk, scan, up_to("composed", any_order)}},
      {"block_tridiagonal_posv",
       {{"tiny", {16, 12, 12, 6}, true, false, 8},
        {"cta", walk.largest, false, true, 8},
        {"cyclic", {104, 72, 72, 48}, false, true, 8},
        up_to("composed", any_order),
        up_to("composed_cyclic", any_order)}},
      {"gaussian_logpdf",
       {{"tiny", {32, 32, 16, 16}, true, false, 8},
        {"warp_tasks", {288, 208, 216, 144}, false, true},
        up_to("composed", any_order)}},
      {"gaussian_logpdf_backward",
       {{"tiny", {32, 32, 16, 16}, true, false, 8},
        {"warp_tasks", {288, 192, 200, 136}, false, true, 8},
        up_to("composed", any_order)}},
      {"mahalanobis", {resident, up_to("composed", any_order)}},
  };
}();

/// An operation that is not listed has one family, which accepts any order.
inline std::vector<Range> ranges_of(std::string_view operation, std::string_view first_choice) {
  if (listed_ranges.contains(operation)) return listed_ranges.at(operation);
  return {up_to(detail::family_of(first_choice), any_order)};
}

}  // namespace batchol::test
