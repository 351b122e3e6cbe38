// Which plans give the same bits. Batch invariance lets the selector choose only among these.
#pragma once

#include "heuristics/plan_search.hpp"

namespace switchblas {

// Accepts plans that add an element's products in one order, which m, n, the batch count, the
// alignments and the scratch limit have no say in. `specs` must outlive the filter.
PlanSearch::Filter invariantPlans(std::span<const KernelSpec> specs, Problem problem,
                                  const DeviceInfo& device);

}  // namespace switchblas
