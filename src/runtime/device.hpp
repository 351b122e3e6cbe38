// The GPU that a call runs on, read from the driver once for each device.
#pragma once

#include "core/device_info.hpp"

namespace switchblas {

// This thread's current device. Null without a GPU, or with a driver too old for our CUDA runtime.
const DeviceInfo* currentDevice();

}  // namespace switchblas
