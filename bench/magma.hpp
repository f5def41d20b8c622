// MAGMA's batched Cholesky, loaded at run time from a library that the user names.
#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>

#include <dlfcn.h>

#include <batchol/core/scalar.hpp>
#include <batchol/core/text.hpp>
#include <batchol/runtime/current_device.hpp>

#include "common/device_array.hpp"

namespace batchol::bench {

/// It must be a build with 32-bit integers. It stays loaded to the end of the program.
class Magma {
 public:
  explicit Magma(const std::string& path) : library_(dlopen(path.c_str(), RTLD_LAZY)) {
    if (library_ == nullptr) throw std::runtime_error(detail::concat("cannot load MAGMA: ", dlerror()));
    if (function<int()>("magma_init")() != 0) throw std::runtime_error("magma_init failed");
    // MAGMA clears `info` on the default stream, so its queue is put there.
    using CreateQueue = void(int, cudaStream_t, void*, void*, void**, const char*, const char*, int);
    function<CreateQueue>("magma_queue_create_from_cuda_internal")(detail::current_device().ordinal, nullptr, nullptr,
                                                                   nullptr, &queue_, __func__, __FILE__, __LINE__);
  }

  /// Factors the lower triangles of packed column-major matrices.
  template <Scalar T>
  void potrf(std::int64_t n, const tools::DeviceArray<T*>& items, int* info) const {
    constexpr int lower = 122;
    constexpr const char* letter = detail::for_scalar<T>("s", "d", "c", "z");
    static auto* const routine =
        function<int(int, int, T**, int, int*, int, void*)>(detail::concat("magma_", letter, "potrf_batched"));
    const int order = static_cast<int>(n);
    const int status = routine(lower, order, items.get(), order, info, static_cast<int>(items.size()), queue_);
    if (status != 0) throw std::runtime_error(detail::concat("MAGMA's potrf_batched returned ", status));
  }

 private:
  template <class Signature>
  [[nodiscard]] Signature* function(const std::string& name) const {
    void* address = dlsym(library_, name.c_str());
    if (address == nullptr) throw std::runtime_error("the MAGMA library has no " + name);
    return reinterpret_cast<Signature*>(address);
  }

  void* library_;
  void* queue_ = nullptr;
};

}  // namespace batchol::bench
