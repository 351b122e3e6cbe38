// The kernels for block scales and for an FP8 D. Neither is in the catalogue.
#pragma once

#include "core/fp8_modes.hpp"
#include "kernels/run_plan.hpp"

namespace switchblas::fp8 {

constexpr const char* kBlockScaledName = "sm90_wgmma_fp8_block_scaled";

// Whether the build has launchBlockScaled().
#ifdef SWITCHBLAS_HAS_BLOCK_SCALED
constexpr bool kHasBlockScaled = true;
#else
constexpr bool kHasBlockScaled = false;
#endif

// For one TN product on sm_90 with fully aligned inputs and scales, and an even n.
cudaError_t launchBlockScaled(const Problem& problem, const Operands& operands,
                              const Execution& execution);

// Makes D from the tight f32 matrix `execution.scratch`, which holds alpha op(A) op(B), and raises
// amax. C and D must be fully aligned, and m a multiple of 4.
cudaError_t launchQuantise(const Problem& problem, const Operands& operands,
                           const Fp8Output& output, const Execution& execution);

}  // namespace switchblas::fp8
