// The GPU that a call runs on, read from the driver once for each device.
#pragma once

#include <optional>

#include <cuda_runtime_api.h>

#include "core/device_info.hpp"

namespace switchblas {

constexpr int kMaxDevices = 64;

// This thread's current device. Null without a GPU, or with a driver too old for our CUDA runtime.
const DeviceInfo* currentDevice();

// Names the context that a stream's kernels run in, which may be a green one with few SMs. No name
// is used twice.
std::optional<uint64_t> contextOf(cudaStream_t stream);

// A new thread has no context until the CUDA runtime needs one, but tensor maps come straight from
// the driver, which would refuse them.
void ensureContext(const DeviceInfo& device);

}  // namespace switchblas
