#include "heuristics/sum_order.hpp"

#include <algorithm>

#include "core/legality.hpp"

namespace switchblas {
namespace {

// Batch invariance promises FP32 on CUDA cores.
SumOrder orderOf(const KernelSpec& spec, Invariance invariance) {
  const bool splits = spec.arithmetic == Arithmetic::splitBf16;
  return splits && invariance != Invariance::acrossGroups ? SumOrder::ofItsOwn : spec.sumOrder;
}

}  // namespace

PlanSearch::Filter invariantPlans(std::span<const KernelSpec> specs, Problem problem,
                                  const DeviceInfo& device) {
  const Invariance invariance = problem.invariance;
  // Small enough for any kernel, and a multiple that the FP8 modes take.
  problem.m = problem.n = kFullAlignment;
  problem.batch = 1;
  SumOrder order = SumOrder::inRuns;
  for (const KernelSpec& spec : specs) {
    if (whyKernelIsIllegal(spec, problem, device).empty())
      order = std::max(order, orderOf(spec, invariance));
  }
  return [specs, order, invariance](const Plan& plan) {
    return plan.splitK == 1 &&
           orderOf(specs[static_cast<size_t>(plan.kernel)], invariance) == order;
  };
}

}  // namespace switchblas
