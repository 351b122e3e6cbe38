// The wgmma kernels for block scales and for an FP8 D. They are kept apart from the catalogue,
// because a Problem does not tell these modes from plain FP8.
#pragma once

#include "core/fp8_modes.hpp"
#include "kernels/parts/launch.hpp"

namespace switchblas::fp8 {

// Whether the build has kernelsFor().
#ifdef SWITCHBLAS_HAS_FP8_MODES
constexpr bool kIsBuilt = true;
#else
constexpr bool kIsBuilt = false;
#endif

// They take one TN product with all operands fully aligned, and cannot split k. Block scales need
// m and n that are multiples of 4. An FP8 D needs an m that is a multiple of 16, and an amax that
// starts at 0.
const Catalogue& kernelsFor(Fp8Mode mode);

}  // namespace switchblas::fp8
