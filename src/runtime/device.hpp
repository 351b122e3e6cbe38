// The GPU that a call runs on, read from the driver once for each device.
#pragma once

#include <optional>

#include "core/device_info.hpp"

namespace switchblas {

// This thread's current device. Null without a GPU, or with a driver too old for our CUDA runtime.
const DeviceInfo* currentDevice();

// Names this thread's CUDA context, if it has one. A device reset leads to a new name.
std::optional<uint64_t> currentContext();

// A new thread has no context until the CUDA runtime needs one, but tensor maps come straight from
// the driver, which would refuse them.
void ensureContext(const DeviceInfo& device);

}  // namespace switchblas
