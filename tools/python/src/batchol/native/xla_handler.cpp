// Lets XLA call any operation. A program names its function, not a file, so it can run in any process and on any GPU.
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <cuda.h>
#include <dlfcn.h>
#include <xla/ffi/api/ffi.h>

#include "interface.hpp"

namespace {

namespace ffi = xla::ffi;
using namespace batchol::python;

struct Function {
  Entry* entry;
  LastError* last_error;
};

/// Asks Python to call `batchol_provide`. It gives null, or the reason why it could not.
using Request = const char*(const char* name, const char* target);

Request* request = nullptr;
std::mutex mutex;
std::map<std::pair<std::string, std::string>, Function> provided;

std::optional<Function> find_function(const std::string& name, const std::string& target) {
  const std::scoped_lock lock(mutex);
  const auto found = provided.find({name, target});
  return found == provided.end() ? std::nullopt : std::optional(found->second);
}

/// The plan is that of one item, since only the buffers tell how much of a sharded batch is on this device.
Plan plan_for(const ffi::Dictionary& attributes, const ffi::RemainingRets& results) {
  Plan plan = *reinterpret_cast<const Plan*>(attributes.get<ffi::Span<const std::int64_t>>("plan")->begin());
  const auto batched = *attributes.get<ffi::Span<const std::int64_t>>("batched");
  const auto sizes = (*results.get<ffi::AnyBuffer>(0))->dimensions();
  const std::int64_t batch_axes = *attributes.get<std::int64_t>("batch_axes");
  for (std::int64_t axis = 0; axis < batch_axes; ++axis) plan.count *= sizes[axis];
  for (const std::int64_t operand : batched) plan.operands[operand].extents[0] *= plan.count;
  return plan;
}

/// `allocate(bytes)` gives scratch, or null. `copy(to, from, bytes)` says whether it succeeded.
template <std::invocable<std::size_t> Allocate, std::predicate<void*, const void*, std::size_t> Copy>
ffi::Error run(const std::string& target, void* stream, Allocate allocate, Copy copy, ffi::Dictionary attributes,
               ffi::RemainingArgs inputs, ffi::RemainingRets results) {
  const std::string name(*attributes.get<std::string_view>("function"));
  std::optional<Function> function = find_function(name, target);
  if (!function) {
    if (const char* const reason = request(name.c_str(), target.c_str())) return ffi::Error::Internal(reason);
    function = find_function(name, target);
  }
  if (!function) return ffi::Error::Internal("batchol: the loading of " + name + " was interrupted");
  const auto [entry, last_error] = *function;

  const Plan plan = plan_for(attributes, results);
  Memory memory{.stream = stream, .scratch = nullptr, .scratch_bytes = 0, .operands = {}};
  void** operand = memory.operands;
  for (std::size_t i = 0; i < inputs.size(); ++i) *operand++ = inputs.get<ffi::AnyBuffer>(i)->untyped_data();
  for (std::size_t i = 0; i < results.size(); ++i) *operand++ = (*results.get<ffi::AnyBuffer>(i))->untyped_data();

  // A result that starts as an input is asked to share its buffer, but XLA's partitioner drops that request.
  const auto starts = *attributes.get<ffi::Span<const std::int64_t>>("starts");
  for (std::size_t i = 0; i < results.size(); ++i) {
    if (starts[i] < 0) continue;
    const ffi::AnyBuffer input = *inputs.get<ffi::AnyBuffer>(static_cast<std::size_t>(starts[i]));
    void* const result = memory.operands[inputs.size() + i];
    if (result == input.untyped_data() || input.size_bytes() == 0) continue;
    if (!copy(result, input.untyped_data(), input.size_bytes())) return ffi::Error::Internal("batchol: a copy failed");
  }

  std::int64_t status = entry(&plan, &memory);
  if (status > 0) {
    memory.scratch = allocate(status);
    memory.scratch_bytes = status;
    if (memory.scratch == nullptr)
      return {ffi::ErrorCode::kResourceExhausted,
              "batchol: no memory for " + std::to_string(status) + " bytes of scratch"};
    status = entry(&plan, &memory);
  }
  if (status == done) return ffi::Error::Success();
  return status == misuse ? ffi::Error::InvalidArgument(last_error()) : ffi::Error::Internal(last_error());
}

ffi::Error run_on_cpu(ffi::Dictionary attributes, ffi::RemainingArgs inputs, ffi::RemainingRets results) {
  std::vector<std::byte> scratch;
  const auto allocate = [&](std::size_t bytes) {
    scratch.resize(bytes);
    return scratch.data();
  };
  const auto copy = [](void* to, const void* from, std::size_t bytes) { return std::memcpy(to, from, bytes) == to; };
  return run("cpu", nullptr, allocate, copy, attributes, inputs, results);
}

/// A function of the driver, which XLA has loaded. The runtime would tie this library to one release of CUDA.
template <class Signature>
Signature* driver_function(const char* name) {
  return reinterpret_cast<Signature*>(dlsym(dlopen("libcuda.so.1", RTLD_LAZY), name));
}

/// XLA has made the stream's GPU the current one.
ffi::Error run_on_gpu(void* stream, ffi::ScratchAllocator allocator, ffi::Dictionary attributes,
                      ffi::RemainingArgs inputs, ffi::RemainingRets results) {
  static auto* const get_device = driver_function<CUresult(CUdevice*)>("cuCtxGetDevice");
  static auto* const get_attribute = driver_function<decltype(cuDeviceGetAttribute)>("cuDeviceGetAttribute");
  static auto* const copy_async = driver_function<CUresult(void*, const void*, std::size_t, void*)>("cuMemcpyAsync");
  CUdevice device = 0;
  int major = 0;
  int minor = 0;
  CUresult status = get_device(&device);
  if (status == CUDA_SUCCESS) status = get_attribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
  if (status == CUDA_SUCCESS) status = get_attribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
  if (status != CUDA_SUCCESS) return ffi::Error::Internal("batchol: the driver gives error " + std::to_string(status));

  const auto allocate = [&](std::size_t bytes) { return allocator.Allocate(bytes).value_or(nullptr); };
  const auto copy = [&](void* to, const void* from, std::size_t bytes) {
    return copy_async(to, from, bytes, stream) == CUDA_SUCCESS;
  };
  const std::string target = "sm_" + std::to_string(major) + std::to_string(minor);
  return run(target, stream, allocate, copy, attributes, inputs, results);
}

}  // namespace

#pragma GCC visibility push(default)
extern "C" void batchol_on_request(Request* callback) { request = callback; }

extern "C" void batchol_provide(const char* name, const char* target, Entry* entry, LastError* last_error) {
  const std::scoped_lock lock(mutex);
  provided.insert({{name, target}, Function{entry, last_error}});
}

XLA_FFI_DEFINE_HANDLER_SYMBOL(batchol_cpu, run_on_cpu, ffi::Ffi::Bind().Attrs().RemainingArgs().RemainingRets());
XLA_FFI_DEFINE_HANDLER_SYMBOL(batchol_cuda, run_on_gpu,
                              ffi::Ffi::Bind()
                                  .Ctx<ffi::PlatformStream<void*>>()
                                  .Ctx<ffi::ScratchAllocator>()
                                  .Attrs()
                                  .RemainingArgs()
                                  .RemainingRets());
#pragma GCC visibility pop
