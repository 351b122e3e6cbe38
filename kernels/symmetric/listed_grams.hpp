// Two arrays of pointers may list one matrix as both A and B, which only the device can see. These
// passes stand on either side of cuBLAS's TF32 product, and make the results of such items
// symmetric.
#pragma once

#include "kernels/parts/launch.hpp"

namespace switchblas {

// Of the flags that one pass leaves for the other; 0 if C is not read.
int64_t flagBytesOfListedGrams(const Problem& problem, const DeviceInfo& device);

// Before the product: notes the items whose C is not symmetric.
cudaError_t launchCheckOfListedGrams(void* flags, const Launch& launch);

// After it: in the other items, gives each element and its mirror image their mean.
cudaError_t launchMirrorOfListedGrams(void* flags, const Launch& launch);

}  // namespace switchblas
