// What dispatch() does with block scales and with an FP8 D, whose kernels no table covers.
#pragma once

#include "runtime/dispatch.hpp"

namespace switchblas {

// For a call whose operands' fp8ModeOf() is not plain.
Outcome runFp8Mode(Call& call, const DeviceInfo& device, const Switchboard& board);

}  // namespace switchblas
