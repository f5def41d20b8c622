// A shared library of operations. `_modules.py` defines what it holds:
//
//   BATCHOL_POLICY     Host or Automatic
//   BATCHOL_SCALAR     the scalar
//   BATCHOL_FUNCTIONS  BATCHOL_EXPORT(name, statements) for each operation, as `_bindings.py` writes it
#include <cstdint>
#include <exception>
#include <stdexcept>
#include <string>

#include "expressions.cuh"
#include "marks.cuh"
#include "steps.cuh"
#include "unused.cuh"

namespace {

using namespace batchol;
using namespace batchol::python;

using P = BATCHOL_POLICY;
using T = BATCHOL_SCALAR;

thread_local std::string last_error;

std::int64_t run(void (*function)(Call<T>&), const Plan& plan, const Memory& memory) {
  if (plan.count == 0) return done;
  try {
    Call<T> call(plan, memory);
    function(call);
    if (call.lacking() == 0) mark_failures<P>(call);
    return call.lacking();
  } catch (const std::invalid_argument& error) {
    last_error = error.what();
    return misuse;
  } catch (const std::exception& error) {
    last_error = error.what();
    return failure;
  }
}

}  // namespace

extern "C" [[gnu::visibility("default")]] const char* batchol_error() { return last_error.c_str(); }

#define BATCHOL_EXPORT(name, ...)                                                                                 \
  extern "C" [[gnu::visibility("default")]] std::int64_t batchol_##name(const Plan* plan, const Memory* memory) { \
    return run([](Call<T>& call) { __VA_ARGS__ }, *plan, *memory);                                                \
  }

BATCHOL_FUNCTIONS
