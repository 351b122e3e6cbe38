// cuBLASLt's FP8 attributes: the scale modes of A and B, and what goes with an FP8 D.
#pragma once

#include "api/lt_descriptors.hpp"
#include "core/call.hpp"

namespace switchblas {

// After setLtTypes(). Returns why a Call cannot describe the scales, or null.
const char* setScales(Call& call, const LtOperation& operation, const LtLayout& d);

}  // namespace switchblas
