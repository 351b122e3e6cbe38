// Runs a complex call whose arguments have been checked: on the real kernels, panel by panel, or
// directly.
#pragma once

#include "core/complex_product.hpp"
#include "runtime/dispatch.hpp"

namespace switchblas {

// With m, n and batch positive.
Outcome dispatchComplex(ComplexProduct product, cudaStream_t stream, Workspace workspace,
                        ThreadState& thread);

// What would become of the call, given scratch memory. The choice is that of its first panel.
Outcome predictComplex(ComplexProduct product, const DeviceInfo& device, const Switchboard& board);

}  // namespace switchblas
