// Makes the current GPU one whose code cannot use the tensor cores, before any test runs.
#include "gpus.hpp"

namespace {

[[maybe_unused]] const cudaError_t switched = cudaSetDevice(simt::hopper_with_old_code);

}  // namespace
