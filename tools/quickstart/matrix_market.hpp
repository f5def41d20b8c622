// Reads a Hermitian matrix from a Matrix Market file.
#pragma once

#include <complex>
#include <cstdint>
#include <istream>
#include <string>
#include <vector>

namespace batchol::tools {

/// The matrix is held dense, so its order is limited.
inline constexpr std::int64_t largest_file_order = 8192;

struct HermitianMatrix {
  std::int64_t n = 0;
  bool is_complex = false;
  /// Both triangles, column-major.
  std::vector<std::complex<double>> elements;
};

/// Takes `coordinate` and `array`; `real`, `integer` and `complex`; `general`, `symmetric` and `hermitian`. Throws
/// `std::invalid_argument`, naming `name`, the line and the cause, unless the text is a whole Hermitian matrix.
HermitianMatrix read_matrix_market(std::istream& input, const std::string& name);

HermitianMatrix read_matrix_market_file(const std::string& path);

}  // namespace batchol::tools
