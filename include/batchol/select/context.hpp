// What a kernel is told about the call that chose it.
#pragma once

#include <batchol/core/device.hpp>

namespace batchol::detail {

/// Most kernels take it as its `Device`. One that makes calls of its own passes the rest on to them; see `step`.
struct Context : Device {
  /// A kernel that is called directly has been named.
  Context(const Device& device, bool names_choice = true, bool native_only = false)
      : Device(device), pinned(names_choice), native(names_choice || native_only) {}

  /// The call names its choice, so an item's bits must depend on that item alone.
  bool pinned;
  /// No vendor library may take part.
  bool native;
};

}  // namespace batchol::detail
