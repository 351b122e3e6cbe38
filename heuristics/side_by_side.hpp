// The split that is fastest alone fills the GPU with small tiles, so calls on several streams queue
// up. Tiles twice as large make half the blocks and fewer loads, and serve such calls a third
// faster. With the same slices they give the same bits.
#pragma once

#include "heuristics/repertoire.hpp"

namespace switchblas {

// A kernel with such tiles, which may take the place of the recipe's: same plan, same scratch.
std::optional<int> kernelSideBySide(const Recipe& recipe, const Problem& problem,
                                    std::span<const KernelSpec> specs, const DeviceInfo& device,
                                    const Repertoire& repertoire, const PlanSearch& search);

}  // namespace switchblas
