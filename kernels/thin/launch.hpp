// The host side of the thin family.
#pragma once

#include "kernels/passes/passes.hpp"

namespace switchblas::thin {

cudaError_t launch(const MultiplyComplex& pass, const Execution& execution);

}  // namespace switchblas::thin
