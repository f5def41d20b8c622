// What happens once in a program: many threads making the first call, the tables' folder, and the one warning.
//
// This program is built with ThreadSanitizer. It tests the host's side only, so its launches run nothing.
#include <atomic>
#include <cstdlib>
#include <latch>
#include <new>
#include <thread>
#include <vector>

#include <batchol/potrf.cuh>

#include "cli/files.hpp"
#include "gpus.hpp"
#include "support/standard_error.hpp"

using namespace batchol;
using namespace batchol::test;

namespace {

std::atomic<int> launches = 0;
thread_local int allocations = 0;

[[maybe_unused]] const bool diverted = [] {
  simt::instead_of_running = [] { launches.fetch_add(1, std::memory_order_relaxed); };
  return true;
}();

void call(std::int64_t n) {
  alignas(16) static float never_read[1 << 20];
  int info = 0;
  potrf(col_major(never_read, {.rows = n, .cols = n, .count = 1}), &info);
}

}  // namespace

void* operator new(std::size_t bytes) {
  ++allocations;
  if (void* memory = std::malloc(bytes)) return memory;
  throw std::bad_alloc();
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
[[gnu::noinline]] void operator delete(void* memory, std::size_t /*bytes*/) noexcept { std::free(memory); }

TEST_CASE("threads: many make their first call at once, on several GPUs") {
  constexpr int count = 12;
  const std::string printed = standard_error_of([] {
    std::latch ready(count);
    std::vector<std::jthread> threads;
    threads.reserve(count);
    for (int t = 0; t < count; ++t) {
      threads.emplace_back([&ready, t] {
        cudaSetDevice(t % 3);
        ready.arrive_and_wait();
        for (const int n : {4, 30, 150, 700}) call(n);
      });
    }
  });
  CHECK(launches >= 4 * count);
  CHECK_MESSAGE(std::ranges::count(printed, '\n') == 1, printed);
  CHECK(printed.find("batchol-tune") != std::string::npos);
}

TEST_CASE("quiet: BATCHOL_QUIET turns the warning off") {
  const ScopedVariable quiet("BATCHOL_QUIET", "1");
  cudaSetDevice(simt::turing);
  CHECK(standard_error_of([] { call(8); }).empty());
  CHECK(launches == 1);
}

TEST_CASE("allocations: after the first call there are none") {
  for (const int n : {4, 30, 150, 700}) {
    call(n);
    const int before = allocations;
    call(n);
    const int made = allocations - before;
    CHECK(made == 0);
  }
  CHECK(allocations > 0);
}

TEST_CASE("folder: BATCHOL_TABLE_DIR replaces a shipped table, and a damaged one throws until it is mended") {
  const TemporaryFolder folder;
  const ScopedVariable variable("BATCHOL_TABLE_DIR", folder.path());
  const std::string path = folder.path() + "/potrf.f32.sm_90.table";
  const auto shape = col_major(static_cast<float*>(nullptr), {.rows = 8, .cols = 8, .count = 1});

  tools::replace_file(path, "format 1\nscalar f32\n");
  check_rejected(path + ":2: expected \"operation <value>\"", [] { call(8); });
  CHECK(launches == 0);

  tools::replace_file(path,
                      "format 1\noperation potrf\nscalar f32\narch sm_90\ngpu A GPU\nshared_bytes 1\ntoolkit 13.0\n"
                      "sources 0\nkeys uplo:exact n:log:3 batch:log\nlower 8 1  future 1  lpanel:panel=16 2\nend\n");
  CHECK(potrf_explain(shape, nullptr).choice == "lpanel:panel=16");
  CHECK(potrf_explain(shape, nullptr, {.uplo = Uplo::upper}).reason.starts_with("shipped"));
}
