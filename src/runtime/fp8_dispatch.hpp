// What dispatch() does with the FP8 calls that no plan of the catalogue can run alone.
#pragma once

#include "runtime/dispatch.hpp"

namespace switchblas {

// For a call whose scales are inBlocks, and whose k is positive.
Outcome runBlockScaled(const Call& call, const DeviceInfo& device);

// Each panel is multiplied to f32 in scratch, and then quantised.
Outcome runWithFp8Output(const Call& call, const Fp8Output& output, const DeviceInfo& device,
                         ThreadState& thread);

}  // namespace switchblas
