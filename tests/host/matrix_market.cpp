// The quick start's Matrix Market reader.
#include "quickstart/matrix_market.hpp"

#include <sstream>
#include <string>
#include <vector>

#include "support/testing.hpp"

using namespace batchol::test;
using namespace batchol::tools;

namespace {

using Elements = std::vector<std::complex<double>>;

Elements read(const std::string& text) {
  std::istringstream input(text);
  return read_matrix_market(input, "a.mtx").elements;
}

const std::string symmetric = "%%MatrixMarket matrix coordinate real symmetric\n";
const std::string general = "%%MatrixMarket matrix coordinate real general\n";

}  // namespace

TEST_CASE("every way to save one matrix reads the same") {
  const std::string windows = "\xEF\xBB\xBF%%MATRIXMARKET MATRIX COORDINATE REAL HERMITIAN\r\n\r\n";
  const std::vector<std::string> texts = {symmetric + "% a comment\n2 2 3\n1 1 4\n2 1 2\n2 2 5\n",
                                          symmetric + "2 2 3\n2 2 5\n1 2 2\n1 1 4",
                                          symmetric + "2 2 3\n1 1 0.4D+01\n2 1 +2.\n2 2 50.0-001\n",
                                          general + "2 2 4\n1 1 4\n2 1 2\n1 2 2\n2 2 5\n",
                                          "%%MatrixMarket matrix array integer general\n2 2\n4\n2\n2\n5\n",
                                          "%%MatrixMarket matrix array real symmetric\r2 2\r4\r2\r5\r",
                                          windows + " 2\t2 3 \r\n1 1 4E0\r\n\r\n2 1 2\r\n2 2 5\r\n\r\n"};
  for (const std::string& text : texts) {
    CAPTURE(text);
    CHECK(read(text) == Elements{4, 2, 2, 5});
  }
  CHECK(read("%%MatrixMarket matrix array complex hermitian\n2 2\n1 0\n0 2\n5 0\n") == Elements{1, {0, 2}, {0, -2}, 5});
}

TEST_CASE("repeated entries add up, and a number too small for a double is 0") {
  CHECK(read(symmetric + "2 2 5\n1 1 3\n2 1 0.5\n1 1 1\n2 1 1.5\n2 2 5\n") == Elements{4, 2, 2, 5});
  CHECK(read(general + "1 1 2\n1 1 3\n1 1 1\n") == Elements{4});
  CHECK(read(symmetric + "2 2 3\n1 1 1e-310\n2 1 -1e-400\n2 2 1D-99999\n") == Elements{1e-310, 0, 0, 0});
}

TEST_CASE("a bad file names its line and cause") {
  const auto rejected = [](const std::string& text, std::string_view cause) {
    check_rejected(cause, [&] { return read(text); });
  };
  rejected("", "a.mtx:1: the file is empty");
  rejected("1 2 3\n", "a.mtx:1: expected \"%%MatrixMarket\", found \"1\"");
  rejected(std::string("%\0%\0", 4), "null byte");
  rejected("%%MatrixMarket matrix coordinate pattern symmetric\n",
           "expected real, integer or complex, found \"pattern\"");
  rejected("%%MatrixMarket matrix array real skew-symmetric\n", "found \"skew-symmetric\"");
  rejected(symmetric, "truncated; expected the matrix's size");
  rejected(symmetric + "2 3 1\n", "a.mtx:2: the matrix is 2 x 3; expected a square one");
  rejected(symmetric + "99999999 99999999 1\n", "expected a number of rows from 0 to 8192");
  rejected(symmetric + "2 2 3\n1 1 4\n", "a.mtx:3: the file is truncated: it has 1 of its 3 entries");
  rejected(symmetric + "2 2 2\n1 1 4\n2 1", "a.mtx:4: the line is cut short; expected a value");
  rejected(symmetric + "2 2 1\n1 1 4\n2 2 5\n", "a.mtx:4: the file has more than the 1 entries");
  rejected(symmetric + "2 2 1\n0 1 4\n", "expected a row from 1 to 2, found \"0\"");
  rejected(symmetric + "2 2 1\n1 1 4,5\n", "expected a finite number, found \"4,5\"");
  rejected(symmetric + "2 2 1\n1 1 4 5\n", "expected the end of the line");
  for (const char* value : {"+-4", "++4", "-+4", "0x10", "1e400", "nan", "+", "1e"}) {
    rejected(symmetric + "1 1 1\n1 1 " + value, "expected a finite number");
  }
  rejected(symmetric + "1 1 1\n+-1 1 4\n", "expected a row");
  rejected(symmetric + "1 1 2\n1 1 1e308\n1 1 1e308\n", "a.mtx:4: the sum of entry (1, 1) overflows");
  rejected(symmetric + "2 2 4\n1 1 4\n2 1 2\n1 2 2\n2 2 5\n", "a.mtx:5: entry (1, 2) and its mirror image are both");
  rejected("%%MatrixMarket matrix coordinate complex hermitian\n2 2 2\n1 2 0 0\n2 1 0 1\n",
           "a.mtx:4: entry (2, 1) and its mirror image are both listed; expected only one in a hermitian file");
  rejected(general + "2 2 3\n1 1 4\n2 1 2\n2 2 5\n", "not symmetric: entry (2, 1) is 2 but (1, 2) is 0");
  rejected("%%MatrixMarket matrix array complex symmetric\n2 2\n1 0\n0 2\n5 0\n",
           "not Hermitian: entry (2, 1) is 0+2i");
  rejected("%%MatrixMarket matrix array complex hermitian\n1 1\n1 3\n", "is 1+3i, which is not real");
}
