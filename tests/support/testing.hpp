// doctest, and the small helpers that every test file uses.
#pragma once

#include <concepts>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <ostream>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include <doctest/doctest.h>

#include "common/scalars.hpp"

#ifndef ALL_SCALARS
#define ALL_SCALARS float, double, batchol::tools::Complex32, batchol::tools::Complex64
#endif

// A test's name ends in its scalar, which is how the suite is split into jobs.
TYPE_TO_STRING_AS("f32", float);
TYPE_TO_STRING_AS("f64", double);
TYPE_TO_STRING_AS("c32", batchol::tools::Complex32);
TYPE_TO_STRING_AS("c64", batchol::tools::Complex64);

template <>
struct doctest::StringMaker<std::vector<int>> {
  static doctest::String convert(const std::vector<int>& values) {
    std::string list;
    for (std::size_t i = 0; i < std::min<std::size_t>(values.size(), 20); ++i) {
      batchol::detail::append_listed(list, std::to_string(values[i]));
    }
    return ("{" + list + "}").c_str();
  }
};

namespace batchol::test {

#ifdef __CUDACC__
inline constexpr bool on_gpu = true;
#else
inline constexpr bool on_gpu = false;
#endif

/// Complex kernels take the SIMT runner longest, so it leaves their largest orders to the GPU.
template <Scalar T>
inline constexpr bool is_slow = !on_gpu && ComplexScalar<T>;

/// Checks that `work` throws `std::invalid_argument` with a message that holds `cause`.
template <std::invocable Work>
void check_rejected(std::string_view cause, Work work) {
  std::string message = "(nothing was thrown)";
  try {
    static_cast<void>(work());
  } catch (const std::invalid_argument& error) {
    message = error.what();
  }
  CHECK_MESSAGE(message.find(cause) != std::string::npos, "expected \"", cause, "\" in: ", message);
}

/// Sets an environment variable for as long as it lives.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::string& value) : name_(name) {
    if (const char* old = std::getenv(name)) old_ = old;
    setenv(name, value.c_str(), 1);
  }
  ~ScopedVariable() { old_ ? setenv(name_, old_->c_str(), 1) : unsetenv(name_); }
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;

 private:
  const char* name_;
  std::optional<std::string> old_;
};

/// A new folder that is removed with the object.
class TemporaryFolder {
 public:
  TemporaryFolder() { REQUIRE(mkdtemp(path_.data()) != nullptr); }
  ~TemporaryFolder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  std::string path_ = (std::filesystem::temp_directory_path() / "batchol-XXXXXX").string();
};

}  // namespace batchol::test
