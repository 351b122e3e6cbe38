// The kernels that complex products need beside the real ones. See core/complex_product.hpp.
#pragma once

#include "core/complex_product.hpp"
#include "kernels/run_plan.hpp"

namespace switchblas {

// In one launch: expands op(A), copies op(B), and applies what is not real of alpha and beta.
cudaError_t launchExpansion(const ComplexPanel& panel, const Execution& execution);

// For X times its own transpose, whose imaginary parts the real kernels add in one order above the
// diagonal and in another below it. Before the product, the first notes in `flag`, an int in
// scratch memory, whether C is symmetric or unread. If so, the second then gives each element and
// its mirror image their mean.
cudaError_t launchSymmetryCheck(const ComplexProduct& product, void* flag,
                                const Execution& execution);
cudaError_t launchSymmetrise(const ComplexProduct& product, void* flag, const Execution& execution);

// The whole product without scratch memory, for any size and stride and for k = 0. Slow.
cudaError_t launchDirectComplex(const ComplexProduct& product, const Execution& execution);
constexpr const char* kDirectComplexKernel = "sm80_complex_direct";

}  // namespace switchblas
