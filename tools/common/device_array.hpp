// Device memory of an exact size, left uninitialised.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <vector>

#include <cuda_runtime_api.h>

#include <batchol/runtime/status.hpp>

namespace batchol::tools {

using detail::check_cuda;

template <class T>
class DeviceArray {
 public:
  DeviceArray() = default;

  explicit DeviceArray(std::size_t size) : size_(size) {
    void* memory = nullptr;
    check_cuda(cudaMalloc(&memory, size * sizeof(T)), detail::concat("allocating ", size * sizeof(T), " bytes"));
    data_.reset(static_cast<T*>(memory));
  }

  explicit DeviceArray(const std::vector<T>& values) : DeviceArray(values.size()) { upload(values); }

  [[nodiscard]] T* get() const { return data_.get(); }
  [[nodiscard]] std::size_t size() const { return size_; }

  /// Makes room for `size` elements. The contents are lost if it has to grow.
  void reserve(std::size_t size) {
    if (size <= size_) return;
    *this = {};
    *this = DeviceArray(size);
  }

  /// The values have arrived when this returns, whichever stream reads them.
  void upload(std::span<const T> values, std::size_t first = 0) const {
    check_cuda(cudaMemcpy(get() + first, values.data(), values.size_bytes(), cudaMemcpyHostToDevice), "uploading");
    check_cuda(cudaStreamSynchronize(nullptr), "uploading");
  }

  [[nodiscard]] std::vector<T> download(std::size_t first, std::size_t count) const {
    std::vector<T> values(count);
    check_cuda(cudaMemcpy(values.data(), get() + first, count * sizeof(T), cudaMemcpyDeviceToHost), "downloading");
    return values;
  }
  [[nodiscard]] std::vector<T> download() const { return download(0, size_); }

 private:
  struct Free {
    void operator()(T* memory) const { cudaFree(static_cast<void*>(memory)); }
  };

  std::unique_ptr<T, Free> data_;
  std::size_t size_ = 0;
};

}  // namespace batchol::tools
