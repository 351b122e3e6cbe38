// Plans that are legal, but less accurate than cuBLAS is on the same call, or for too little gain.
// The selector and the tuner pass over them. A forced kernel and an invariant plan do not.
#pragma once

#include "core/kernel_spec.hpp"
#include "core/plan.hpp"

namespace switchblas {

// Products that cuBLAS keeps in FP32 although TF32 is allowed: vectors, and tiny matrices.
bool staysFp32(const Problem& problem);

bool isAccurateEnough(const KernelSpec& spec, const Plan& plan, const Problem& problem);

// A plan without a kernel is as accurate as those of its products.
bool isAccurateEnough(std::span<const KernelSpec> specs, const Plan& plan, const Problem& problem);

// The least split of k that isAccurateEnough() may accept for this kernel.
int64_t fewestSlices(const KernelSpec& spec, const Problem& problem);

}  // namespace switchblas
