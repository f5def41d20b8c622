// The tests' entry point. Without a GPU it exits with 77, which CTest reports as skipped.
#define DOCTEST_CONFIG_IMPLEMENT
#include <cstdio>
#include <cstdlib>
#include <string>

#include <doctest/doctest.h>

#include "common/gpu.hpp"

namespace {

unsigned cases_run = 0;

struct CaseCounter : doctest::IReporter {
  explicit CaseCounter(const doctest::ContextOptions& /*options*/) {}
  void test_run_end(const doctest::TestRunStats& stats) override { cases_run = stats.numTestCasesPassingFilters; }

  void report_query(const doctest::QueryData& /*query*/) override { cases_run = 1; }
  void test_run_start() override {}
  void test_case_start(const doctest::TestCaseData& /*test*/) override {}
  void test_case_reenter(const doctest::TestCaseData& /*test*/) override {}
  void test_case_end(const doctest::CurrentTestCaseStats& /*stats*/) override {}
  void test_case_exception(const doctest::TestCaseException& /*exception*/) override {}
  void subcase_start(const doctest::SubcaseSignature& /*subcase*/) override {}
  void subcase_end() override {}
  void log_assert(const doctest::AssertData& /*assertion*/) override {}
  void log_message(const doctest::MessageData& /*message*/) override {}
  void test_case_skipped(const doctest::TestCaseData& /*test*/) override {}
};

REGISTER_LISTENER("counter", 1, CaseCounter);

}  // namespace

int main(int argc, char** argv) {
  if (!batchol::tools::has_gpu()) {
    std::puts("skipped: these tests need a GPU");
    return 77;
  }
  for (const char* name : {"TABLE_DIR", "TRACE", "QUIET", "POTRF_CHOICE", "TRSM_CHOICE", "POTRS_CHOICE", "POSV_CHOICE",
                           "TRTRI_CHOICE", "POTRI_CHOICE", "POINV_CHOICE"}) {
    unsetenv((std::string("BATCHOL_") + name).c_str());
  }
  const int status = doctest::Context(argc, argv).run();
  if (cases_run > 0) return status;
  std::puts("no test matches the filters");
  return 1;
}
