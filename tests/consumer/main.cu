// With solve.cu, two source files that include everything, so that a missing `inline` shows.
#include <cstdio>

#include <batchol/batchol.cuh>

double solve(const double* factor);

int main() {  // NOLINT(bugprone-exception-escape): which fails the test
  double a[] = {4, 2, 0, 5};
  int info = -1;
  batchol::potrf<batchol::Host>(batchol::col_major(a, {.rows = 2, .cols = 2, .count = 1}), &info);
  const double sum = solve(a);
  std::printf("info %d, sum %g\n", info, sum);
  return info == 0 && sum == 2 ? 0 : 1;
}
