// The few functions of the CUDA runtime that the library and the tests call. Device memory is the heap.
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <utility>

#include <cuda_runtime.h>

#include "gpus.hpp"
#include "runner.hpp"

namespace {

thread_local int current = 0;

const simt::Gpu& gpu() { return simt::gpus.at(current); }

/// The dynamic shared memory that a kernel may use on the current GPU, after raising it to `raised` if that is given.
std::size_t shared_limit(const void* kernel, std::size_t raised = 0) {
  static std::mutex mutex;
  static std::map<std::pair<int, const void*>, std::size_t> limits;
  const std::scoped_lock lock(mutex);
  if (raised != 0) limits[{current, kernel}] = raised;
  const auto found = limits.find({current, kernel});
  return found != limits.end() ? found->second : 48 << 10;
}

}  // namespace

cudaError_t simt::check_launch(const cudaLaunchConfig_t& config, const void* kernel) {
  if (gpu().code_arch == 0) return cudaErrorNoKernelImageForDevice;
  if (config.gridDim.x == 0 || config.blockDim.x == 0 || config.blockDim.x > 1024) return cudaErrorInvalidConfiguration;
  return config.dynamicSmemBytes <= shared_limit(kernel) ? cudaSuccess : cudaErrorInvalidValue;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)

cudaError_t cudaGetDeviceCount(int* count) {
  *count = simt::gpus.size();
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int ordinal) {
  current = ordinal;
  return cudaSuccess;
}

cudaError_t cudaGetDevice(int* ordinal) {
  *ordinal = current;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr which, int ordinal) {
  const simt::Gpu& asked = simt::gpus.at(ordinal);
  *value = std::map<cudaDeviceAttr, int>{{cudaDevAttrComputeCapabilityMajor, asked.arch / 10},
                                         {cudaDevAttrComputeCapabilityMinor, asked.arch % 10},
                                         {cudaDevAttrMultiProcessorCount, asked.multiprocessors},
                                         {cudaDevAttrMaxSharedMemoryPerBlockOptin, asked.shared_bytes}}
               .at(which);
  return cudaSuccess;
}

cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* attributes, const void* /*kernel*/) {
  attributes->ptxVersion = gpu().code_arch;
  return gpu().code_arch != 0 ? cudaSuccess : cudaErrorNoKernelImageForDevice;
}

cudaError_t cudaFuncSetAttribute(const void* kernel, cudaFuncAttribute which, int value) {
  if (which != cudaFuncAttributeMaxDynamicSharedMemorySize || value > gpu().shared_bytes) return cudaErrorInvalidValue;
  shared_limit(kernel, value);
  return cudaSuccess;
}

cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
  *memory = std::malloc(bytes);
  return *memory != nullptr ? cudaSuccess : cudaErrorMemoryAllocation;
}

cudaError_t cudaFree(void* memory) {
  std::free(memory);
  return cudaSuccess;
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode* /*mode*/) { return cudaSuccess; }
cudaError_t cudaMemPoolCreate(cudaMemPool_t* /*pool*/, const cudaMemPoolProps* /*properties*/) { return cudaSuccess; }
cudaError_t cudaMemPoolDestroy(cudaMemPool_t /*pool*/) { return cudaSuccess; }
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t /*pool*/, cudaMemPoolAttr /*which*/, void* /*value*/) {
  return cudaSuccess;
}

cudaError_t cudaMallocFromPoolAsync(void** memory, std::size_t bytes, cudaMemPool_t /*pool*/, cudaStream_t /*stream*/) {
  return bytes <= simt::free_bytes ? cudaMalloc(memory, bytes) : cudaErrorMemoryAllocation;
}

cudaError_t cudaStreamIsCapturing(cudaStream_t /*stream*/, cudaStreamCaptureStatus* status) {
  *status = cudaStreamCaptureStatusNone;
  return cudaSuccess;
}

// No stream is ever captured here.
// NOLINTBEGIN(readability-named-parameter)
#if CUDART_VERSION >= 13000
cudaError_t cudaStreamGetCaptureInfo(cudaStream_t, cudaStreamCaptureStatus*, unsigned long long*, cudaGraph_t*,
                                     const cudaGraphNode_t**, const cudaGraphEdgeData**, std::size_t*) {
  std::abort();
}
#else
cudaError_t cudaStreamGetCaptureInfo(cudaStream_t, cudaStreamCaptureStatus*, unsigned long long*, cudaGraph_t*,
                                     const cudaGraphNode_t**, std::size_t*) {
  std::abort();
}
#endif
cudaError_t cudaStreamCreateWithFlags(cudaStream_t*, unsigned) { std::abort(); }
cudaError_t cudaStreamDestroy(cudaStream_t) { std::abort(); }
cudaError_t cudaUserObjectCreate(cudaUserObject_t*, void*, cudaHostFn_t, unsigned, unsigned) { std::abort(); }
cudaError_t cudaGraphRetainUserObject(cudaGraph_t, cudaUserObject_t, unsigned, unsigned) { std::abort(); }
// NOLINTEND(readability-named-parameter)

cudaError_t cudaFreeAsync(void* memory, cudaStream_t /*stream*/) { return cudaFree(memory); }

cudaError_t cudaMemcpy(void* to, const void* from, std::size_t bytes, cudaMemcpyKind /*kind*/) {
  if (bytes != 0) std::memcpy(to, from, bytes);
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t /*stream*/) {
  return cudaMemcpy(to, from, bytes, kind);
}

cudaError_t cudaMemsetAsync(void* memory, int value, std::size_t bytes, cudaStream_t /*stream*/) {
  std::memset(memory, value, bytes);
  return cudaSuccess;
}

cudaError_t cudaStreamSynchronize(cudaStream_t /*stream*/) { return cudaSuccess; }
cudaError_t cudaGetLastError() { return cudaSuccess; }
const char* cudaGetErrorName(cudaError_t /*error*/) { return "error"; }
const char* cudaGetErrorString(cudaError_t /*error*/) { return "refused by the SIMT runner"; }

// NOLINTEND(readability-inconsistent-declaration-parameter-name)
