// Catches what is printed to standard error.
#pragma once

#include <concepts>
#include <cstdio>
#include <string>

#include <unistd.h>

#include "support/testing.hpp"

namespace batchol::test {

template <std::invocable Work>
std::string standard_error_of(Work work) {
  struct Diversion {
    std::FILE* file = std::tmpfile();
    int original = dup(STDERR_FILENO);

    ~Diversion() {
      dup2(original, STDERR_FILENO);
      close(original);
      std::fclose(file);
    }
  };
  const Diversion diversion;
  REQUIRE(dup2(fileno(diversion.file), STDERR_FILENO) >= 0);
  work();
  std::string text(1 << 16, '\0');
  text.resize(pread(fileno(diversion.file), text.data(), text.size(), 0));
  return text;
}

}  // namespace batchol::test
