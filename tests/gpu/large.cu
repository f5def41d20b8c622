// Promise 7 at full size, and the faults that show only in large batches.
#include <algorithm>
#include <cstdint>
#include <vector>

#include "support/factor.cuh"
#include "timing/workload.cuh"

using namespace batchol;
using namespace batchol::test;
using tools::check_cuda;
using tools::DeviceArray;

namespace {

/// Copies the first `period` elements over the rest.
template <class T>
void repeat(const DeviceArray<T>& array, std::size_t period) {
  for (std::size_t done = period; done < array.size(); done *= 2) {
    const std::size_t bytes = sizeof(T) * std::min(done, array.size() - done);
    check_cuda(cudaMemcpy(array.get() + done, array.get(), bytes, cudaMemcpyDeviceToDevice), "repeating an item");
  }
}

__global__ void find_difference(const unsigned* words, std::size_t count, std::size_t period, int* found) {
  for (std::size_t i = period + blockIdx.x * blockDim.x + threadIdx.x; i < count;
       i += std::size_t{gridDim.x} * blockDim.x) {
    if (words[i] != words[i - period]) *found = 1;
  }
}

template <class T>
bool repeats(const DeviceArray<T>& array, std::size_t period) {
  constexpr std::size_t words = sizeof(T) / sizeof(unsigned);
  const DeviceArray<int> found(std::vector{0});
  launch<find_difference>("compare", {.blocks = 4096, .threads = 256}, reinterpret_cast<const unsigned*>(array.get()),
                          array.size() * words, period * words, found.get());
  return found.download()[0] == 0;
}

/// Factors `count` copies of one matrix, allocated to the byte, and checks that all get the same, right, bits.
template <Scalar T>
void check_copies(const Matrices<T>& one, std::size_t count, const std::vector<std::string_view>& choices) {
  const std::size_t item = one.elements.size();
  const DeviceArray<T> elements(item * count);
  const DeviceArray<int> info(count);
  for (const auto choice : choices) {
    CAPTURE(choice);
    elements.upload(one.elements);
    repeat(elements, item);
    check_cuda(cudaMemset(info.get(), 0xff, sizeof(int) * count), "spoiling info");
    potrf(col_major(elements, {.rows = one.n, .cols = one.n, .count = count}), info, {.choice = choice});

    Factored<T> last{one, info.download(count - 1, 1)};
    last.l.elements = elements.download(item * (count - 1), item);
    check_factors(one, last);
    CHECK(repeats(elements, item));
    CHECK(repeats(info, 1));
  }
}

}  // namespace

TEST_CASE_TEMPLATE("10,240 copies of one matrix get the same bits", T, ALL_SCALARS) {
  check_copies(spd_batch<T>({.n = 128}), 10'240, gpu_choices<T>(128));
}

TEST_CASE_TEMPLATE("a batch may have more than 65,535 items", T, ALL_SCALARS) {
  check_copies(copies_of<T>({{1}, {0, 1}}), 524'281, gpu_choices<T>(2));
}

TEST_CASE_TEMPLATE("262,144 items of order 10 stay within memory allocated to the byte", T, ALL_SCALARS) {
  check_copies(spd_batch<T>({.n = 10}), 262'144, gpu_choices<T>(10));
}

TEST_CASE("huge: a batch may have more than 2^32 elements") {
  check_copies(spd_batch<float>({.n = 32}), (1 << 22) + 3, gpu_choices<float>(32));
}

TEST_CASE("huge: a batch may have more items than a grid has blocks") {
  check_copies(copies_of<float>({{4}}), (std::size_t{1} << 31) + 5, {"tiny", "cta"});
}

TEST_CASE("huge: ld may exceed 2^32 elements for a whole matrix, and 2^31 for one step") {
  for (const auto& [n, ld] : {std::pair<int, std::size_t>{2, (1ULL << 31) + 1}, {70, (1 << 26) + 1}}) {
    const auto a = spd_batch<float>({.n = n});
    const DeviceArray<float> memory(ld * (n - 1) + n);
    const DeviceArray<int> info(1);
    for (const auto choice : gpu_choices<float>(n)) {
      CAPTURE(n);
      CAPTURE(choice);
      for (int col = 0; col < n; ++col) memory.upload({&a[0](0, col), static_cast<std::size_t>(n)}, col * ld);
      const auto run = [&] {
        potrf(col_major(memory, {.rows = n, .cols = n, .count = 1, .ld = ld}), info, {.choice = choice});
      };
      if (choice == WarpTasks::name && n == 2) {
        check_rejected("the strides within a matrix must be at most 2147483647", run);
        continue;
      }
      run();
      Factored<float> result{a, info.download()};
      for (int col = 0; col < n; ++col) std::ranges::copy(memory.download(col * ld, n), &result.l(0, 0, col));
      check_factors(a, result);
    }
  }
}

TEST_CASE("huge: Workspace::min runs when nearly all memory is taken") {
  const auto a = spd_batch<double>({.n = 600});
  Stored stored(a, {});
  static_cast<void>(gpu_choices<double>(a.n));  // loads the kernels
  std::size_t free = 0;
  std::size_t total = 0;
  check_cuda(cudaMemGetInfo(&free, &total), "asking for the free memory");
  const DeviceArray<std::byte> hog(free - (8 << 20));
  potrf(stored.view(), stored.info(), {.workspace = Workspace::min});
  check_factors(a, stored.result());
}

TEST_CASE_TEMPLATE("large orders are right, lpanel's largest among them", T, ALL_SCALARS) {
  tools::Workload<tools::PotrfRecipe, T> workload;
  const auto check = [&](int n, Uplo uplo, std::string_view choice) {
    CAPTURE(n);
    CAPTURE(choice);
    workload.prepare({.n = n, .count = 2, .uplo = uplo});
    workload.restore();
    workload.run(choice);
    CHECK(workload.is_right());
  };
  for (const auto choice : gpu_choices<T>(1025)) {
    check(1025, Uplo::upper, choice);
    if (choice.starts_with(Lpanel<>::name)) check(largest_order<T>(choice, 100'000), Uplo::lower, choice);
  }
}
