// Every kernel of the library, in a fixed order. Listing them makes no CUDA call.
#pragma once

#include <span>

#include "core/kernel_spec.hpp"

namespace switchblas {

struct Kernel;

// Plan::kernel indexes both of these.
std::span<const KernelSpec> kernelSpecs();
const Kernel& kernelAt(int index);

}  // namespace switchblas
