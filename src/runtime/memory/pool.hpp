// The stream-ordered pools that the library's own scratch comes from. A pool belongs to a device,
// and outlives its contexts.
#pragma once

#include <cuda_runtime_api.h>

#include "core/device_info.hpp"

namespace switchblas {

// The most that one pool takes from the device. Calls outside graphs have one, and graphs another.
constexpr int64_t kMaxPoolBytes = int64_t{1} << 30;

// Up to `keptBytes` stay reserved when they are not in use. Null where the driver has no pools.
cudaMemPool_t createPool(const DeviceInfo& device, uint64_t keptBytes);

}  // namespace switchblas
