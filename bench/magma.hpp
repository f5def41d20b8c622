// MAGMA's batched Cholesky, loaded at run time from a library that the user names.
#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>

#include <batchol/base/text.hpp>
#include <batchol/core/scalar.hpp>
#include <batchol/runtime/current_device.hpp>

#include "common/device_array.hpp"
#include "shared_library.hpp"

namespace batchol::bench {

/// It must be a build with 32-bit integers.
class Magma {
 public:
  explicit Magma(const std::string& path) : library_("MAGMA", path) {
    if (library_.function<int()>("magma_init")() != 0) throw std::runtime_error("magma_init failed");
    // MAGMA clears `info` on the default stream, so its queue is put there.
    using CreateQueue = void(int, cudaStream_t, void*, void*, void**, const char*, const char*, int);
    library_.function<CreateQueue>("magma_queue_create_from_cuda_internal")(
        detail::current_device().ordinal, nullptr, nullptr, nullptr, &queue_, __func__, __FILE__, __LINE__);
  }

  /// Factors the lower triangles of packed column-major matrices.
  template <Scalar T>
  void potrf(std::int64_t n, const tools::DeviceArray<T*>& items, int* info) const {
    static auto* const routine = library_.function<int(int, int, T**, int, int*, int, void*)>(
        detail::concat("magma_", letter<T>, "potrf_batched"));
    const int order = static_cast<int>(n);
    const int status = routine(lower, order, items.get(), order, info, static_cast<int>(items.size()), queue_);
    if (status != 0) throw std::runtime_error(detail::concat("MAGMA's potrf_batched returned ", status));
  }

  /// The same for packed items of mixed `orders`, which has one entry to spare. Given the `largest` order, it calls the
  /// form of `potrf_vbatched` that neither looks for that nor checks its arguments.
  template <Scalar T>
  void potrf_mixed(int* orders, const tools::DeviceArray<T*>& items, int* info, std::optional<int> largest) const {
    const std::string name = detail::concat("magma_", letter<T>, "potrf_vbatched");
    static auto* const plain = library_.function<int(int, int*, T**, int*, int*, int, void*)>(name);
    static auto* const told =
        library_.function<int(int, int*, T**, int*, int*, int, int, void*)>(name + "_max_nocheck");
    const auto count = static_cast<int>(items.size());
    const int status = largest ? told(lower, orders, items.get(), orders, info, count, *largest, queue_)
                               : plain(lower, orders, items.get(), orders, info, count, queue_);
    if (status != 0) throw std::runtime_error(detail::concat("MAGMA's potrf_vbatched returned ", status));
  }

 private:
  static constexpr int lower = 122;

  template <Scalar T>
  static constexpr const char* letter = detail::for_scalar<T>("s", "d", "c", "z");

  SharedLibrary library_;
  void* queue_ = nullptr;
};

}  // namespace batchol::bench
