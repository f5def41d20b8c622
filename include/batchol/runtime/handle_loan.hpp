// The handles of vendor libraries, shared among threads and streams.
#pragma once

#include <algorithm>
#include <list>
#include <mutex>

#include <cuda_runtime_api.h>

#include <batchol/runtime/capture.hpp>
#include <batchol/runtime/status.hpp>

namespace batchol::detail {
inline namespace BATCHOL_DETAIL_BUILD {

/// A `Handle` on loan to one thread, for work on one stream.
///
/// A handle belongs to the context that it was made in, and has a workspace. So it serves only that context, and
/// passes to another stream only once its last work has ended. Handles are kept to the end of the program, since
/// destroying one synchronises.
template <class Handle>
class HandleLoan {
 public:
  explicit HandleLoan(cudaStream_t stream) : stream_(stream) {
    const unsigned long long context = id_of(cudaStreamLegacy);  // of which each context has its own
    const unsigned long long user = id_of(stream);
    const std::scoped_lock lock(pool().mutex);
    std::list<Slot>& slots = pool().slots;
    const auto first_idle = [&](auto is_safe) {
      return std::find_if(slots.begin(), slots.end(),
                          [&](const Slot& slot) { return !slot.lent && slot.context == context && is_safe(slot); });
    };
    slot_ = first_idle([&](const Slot& slot) { return slot.user == user; });
    if (slot_ == slots.end())
      slot_ = first_idle([](const Slot& slot) { return cudaEventQuery(slot.done) == cudaSuccess; });
    if (slot_ == slots.end()) slot_ = slots.emplace(slots.end(), context);
    slot_->user = user;
    slot_->lent = true;
  }

  ~HandleLoan() {
    cudaEventRecord(slot_->done, stream_);
    const std::scoped_lock lock(pool().mutex);
    slot_->lent = false;
  }

  HandleLoan(const HandleLoan&) = delete;
  HandleLoan& operator=(const HandleLoan&) = delete;

  Handle* operator->() const { return &slot_->handle; }

 private:
  struct Slot {
    explicit Slot(unsigned long long owner) : context(owner) {
      check_cuda(cudaEventCreateWithFlags(&done, cudaEventDisableTiming), "creating an event");
    }

    Handle handle;
    /// Follows the handle's last work.
    cudaEvent_t done = nullptr;
    unsigned long long context;
    /// The stream of that work.
    unsigned long long user = 0;
    bool lent = false;
  };

  struct Pool {
    std::mutex mutex;
    std::list<Slot> slots;
  };

  static Pool& pool() {
    static Pool& shared = *new Pool;
    return shared;
  }

  /// Unlike a stream's address, it is never used again.
  static unsigned long long id_of(cudaStream_t stream) {
    unsigned long long id = 0;
    check_cuda(cudaStreamGetId(stream, &id), "identifying a stream");
    return id;
  }

  RelaxedCapture relaxed_;
  cudaStream_t stream_;
  typename std::list<Slot>::iterator slot_;
};

}  // namespace BATCHOL_DETAIL_BUILD
}  // namespace batchol::detail
