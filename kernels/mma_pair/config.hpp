// The mma_pair family: the f16_pair method's kernels for GPUs without wgmma. They read packed
// copies, so each serves every layout and alignment.
#pragma once

#include "kernels/mma_pair/layout.hpp"
#include "kernels/parts/config_list.hpp"

namespace switchblas::mma_pair {

inline KernelSpec describe(const Blocking& blocking) {
  KernelSpec spec = describeStaged({.family = "mma_pair",
                                    .arithmetic = Arithmetic::f16Pair,
                                    .sharedBytes = ringBytes(blocking),
                                    .limits = {.k = f16_pair::kLongestLine},
                                    .needsAlignment = true},
                                   blocking);
  // The GPUs that they are for run code without clusters.
  spec.reducesInCluster = false;
  return spec;
}

// Each element has two accumulators, so a warp has room for 32 x 64.
// clang-format off
constexpr std::array kConfigs{
    Blocking{.tile = {128, 128, kStepDepth}, .warps = {4, 2, 1}, .stages = 3, .blocksPerSm = 1},
    Blocking{.tile = {128,  64, kStepDepth}, .warps = {4, 1, 1}, .stages = 2, .blocksPerSm = 2},
    Blocking{.tile = { 64,  64, kStepDepth}, .warps = {2, 2, 1}, .stages = 3, .blocksPerSm = 2}};
// clang-format on

}  // namespace switchblas::mma_pair
