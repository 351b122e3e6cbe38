#include "heuristics/sum_order.hpp"

#include <algorithm>

#include "core/legality.hpp"

namespace switchblas {
namespace {

// Kernels of one input type and one order add alike, as long as k is not split. Slowest first.
enum class SumOrder : uint8_t { ofItsOwn, general, simt, splitOnWgmma, oneMmaTile, wgmma };

SumOrder orderOf(const KernelSpec& spec, Invariance invariance) {
  if (spec.universal) return SumOrder::general;
  // Batch invariance promises FP32 on CUDA cores.
  if (spec.arithmetic == Arithmetic::splitBf16) {
    const bool serves = spec.family == "wgmma" && invariance == Invariance::acrossGroups;
    return serves ? SumOrder::splitOnWgmma : SumOrder::ofItsOwn;
  }
  // Fast sums are a second order within wgmma, and have no thin tiles.
  if (spec.arithmetic == Arithmetic::fastSums) return SumOrder::ofItsOwn;
  if (spec.family == "wgmma") return SumOrder::wgmma;
  // Names of simt and mma kernels end in the number of warps that share k.
  if (!spec.name.ends_with("x1")) return SumOrder::ofItsOwn;
  if (spec.family == "simt") return SumOrder::simt;
  const bool isTheTile = spec.tile.m == 64 && spec.tile.n == 64 && spec.tile.k >= 16;
  return spec.family == "mma" && isTheTile ? SumOrder::oneMmaTile : SumOrder::ofItsOwn;
}

}  // namespace

PlanSearch::Filter invariantPlans(std::span<const KernelSpec> specs, Problem problem,
                                  const DeviceInfo& device) {
  const Invariance invariance = problem.invariance;
  problem.m = problem.n = problem.batch = 1;
  SumOrder order = SumOrder::general;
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
