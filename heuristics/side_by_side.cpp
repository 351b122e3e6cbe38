#include "heuristics/side_by_side.hpp"

#include "core/schedule.hpp"

namespace switchblas {
namespace {

// The streams may not overlap after all.
constexpr double kMostSlowerAlone = 1.5;

int64_t blocksOf(const KernelSpec& spec, const Plan& plan, const Problem& problem) {
  return tileCount(problem, spec) * spec.cluster.size() * plan.splitK;
}

// The order in which the reduce pass adds follows from this.
int64_t slotElementsOf(const KernelSpec& spec, const Problem& problem) {
  const Extent slot = slotExtent(problem, spec);
  return tileCount(problem, spec) * slot.rows * slot.columns;
}

bool addsAlike(const KernelSpec& own, const KernelSpec& other, const Plan& plan,
               const Problem& problem) {
  return other.input == own.input && other.layout == own.layout && other.sumOrder == own.sumOrder &&
         other.tile.k == own.tile.k &&
         (plan.reduction == Reduction::cluster ||
          slotElementsOf(other, problem) == slotElementsOf(own, problem));
}

// A context without room for a cluster gets a plan with other bits, so it must refuse both or none.
bool needsSameRoom(const KernelSpec& own, const KernelSpec& other, const Plan& plan) {
  const bool hasClusters = plan.reduction == Reduction::cluster || own.cluster.size() > 1;
  return other.cluster.size() == own.cluster.size() &&
         (!hasClusters || other.blocksPerSm == own.blocksPerSm);
}

}  // namespace

std::optional<int> kernelSideBySide(const Recipe& recipe, const Problem& problem,
                                    std::span<const KernelSpec> specs, const DeviceInfo& device,
                                    const Repertoire& repertoire, const PlanSearch& search) {
  Plan plan = recipe.plan;
  const bool isInPlace = recipe.scratch.bytes() == recipe.scratch.partialBytes;
  if (plan.splitK == 1 || plan.method != MethodId::direct || !isInPlace ||
      problem.operation != Operation::gemm || sizeOf(problem.input) != 2 ||
      recipe.spec->sumOrder != SumOrder::warpgroupTiles) {
    return std::nullopt;
  }
  const KernelSpec& own = *recipe.spec;
  const int64_t blocks = blocksOf(own, plan, problem);
  // Three such calls fit on the GPU already, or one has more than a wave.
  if (3 * blocks <= device.smCount || blocks > device.smCount) return std::nullopt;

  std::optional<int> fastest;
  double bar = kMostSlowerAlone * search.microseconds(plan, problem);
  for (const KernelSpec& other : specs) {
    plan.kernel = static_cast<int>(&other - specs.data());
    if (other.tile.m * other.tile.n != 2 * own.tile.m * own.tile.n ||
        !addsAlike(own, other, plan, problem) || !needsSameRoom(own, other, plan) ||
        3 * blocksOf(other, plan, problem) > 2 * blocks || repertoire.isLeftOut(plan) ||
        !repertoire.isLegal(plan, problem)) {
      continue;
    }
    if (const double time = search.microseconds(plan, problem); time < bar) {
      bar = time;
      fastest = plan.kernel;
    }
  }
  return fastest;
}

}  // namespace switchblas
