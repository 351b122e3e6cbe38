// Predicts the passes of methods whose time is not that of one kernel.
#pragma once

#include "core/device_info.hpp"
#include "core/passes.hpp"

namespace switchblas {

// 0 for a pass that the cost model counts with its kernel.
double microsecondsOf(const Pass& pass, const DeviceInfo& device);

}  // namespace switchblas
