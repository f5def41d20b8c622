// Lets XLA call any operation of a module that Python has loaded.
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <dlfcn.h>
#include <xla/ffi/api/ffi.h>

#include "interface.hpp"

namespace {

namespace ffi = xla::ffi;
using namespace batchol::python;

/// The attribute `module` has the module's path. `allocate(bytes)` gives scratch, or null.
template <std::invocable<std::size_t> Allocate>
ffi::Error run(std::string_view module, void* stream, Allocate allocate, ffi::Dictionary attributes,
               ffi::RemainingArgs inputs, ffi::RemainingRets results) {
  const std::string path(*attributes.get<std::string_view>(module));
  const std::string symbol(*attributes.get<std::string_view>("symbol"));
  const auto* const plan =
      reinterpret_cast<const Plan*>(attributes.get<ffi::Span<const std::int64_t>>("plan")->begin());

  void* const library = dlopen(path.c_str(), RTLD_NOW | RTLD_NOLOAD);
  if (library == nullptr) return ffi::Error::Internal("batchol: this process has not loaded " + path);
  const auto entry = reinterpret_cast<Entry*>(dlsym(library, symbol.c_str()));
  const auto last_error = reinterpret_cast<LastError*>(dlsym(library, "batchol_error"));
  dlclose(library);  // Python keeps it open

  Memory memory{.stream = stream, .scratch = nullptr, .scratch_bytes = 0, .operands = {}};
  void** operand = memory.operands;
  for (std::size_t i = 0; i < inputs.size(); ++i) *operand++ = inputs.get<ffi::AnyBuffer>(i)->untyped_data();
  for (std::size_t i = 0; i < results.size(); ++i) *operand++ = (*results.get<ffi::AnyBuffer>(i))->untyped_data();

  std::int64_t status = entry(plan, &memory);
  if (status > 0) {
    memory.scratch = allocate(status);
    memory.scratch_bytes = status;
    if (memory.scratch == nullptr)
      return {ffi::ErrorCode::kResourceExhausted,
              "batchol: no memory for " + std::to_string(status) + " bytes of scratch"};
    status = entry(plan, &memory);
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
  return run("cpu", nullptr, allocate, attributes, inputs, results);
}

ffi::Error run_on_gpu(void* stream, ffi::ScratchAllocator allocator, ffi::Dictionary attributes,
                      ffi::RemainingArgs inputs, ffi::RemainingRets results) {
  const auto allocate = [&](std::size_t bytes) { return allocator.Allocate(bytes).value_or(nullptr); };
  return run("cuda", stream, allocate, attributes, inputs, results);
}

}  // namespace

#pragma GCC visibility push(default)
XLA_FFI_DEFINE_HANDLER_SYMBOL(batchol_cpu, run_on_cpu, ffi::Ffi::Bind().Attrs().RemainingArgs().RemainingRets());
XLA_FFI_DEFINE_HANDLER_SYMBOL(batchol_cuda, run_on_gpu,
                              ffi::Ffi::Bind()
                                  .Ctx<ffi::PlatformStream<void*>>()
                                  .Ctx<ffi::ScratchAllocator>()
                                  .Attrs()
                                  .RemainingArgs()
                                  .RemainingRets());
#pragma GCC visibility pop
