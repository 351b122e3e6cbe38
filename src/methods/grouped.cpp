// The grouped method: its own kernel takes all groups of a layout in one launch, or else each group
// is a product of its own.
#include <algorithm>
#include <map>

#include "methods/method.hpp"

namespace switchblas {
namespace {

using Groups = std::span<const Group>;

void expandLaunches(const Call& call, Steps& steps) {
  void* const scratch = steps.scratch(grouped::scratchBytesOf(call.groups));
  // Sorting the groups is most of the host's work, and only a launch needs it.
  if (scratch == nullptr) return;
  for (const auto& table : grouped::tablesOf(call.groups)) {
    steps.pass(MultiplyGroups{table, call.problem.input, call.problem.output, scratch});
  }
}

// Whether two groups could hold equal rows, and yet get plans that add in different orders.
bool mixesShapesOfOneDepth(Groups groups) {
  std::map<int64_t, Problem> byDepth;
  return std::ranges::any_of(groups, [&](const Group& group) {
    const Problem shape = withoutEpilogue(group.problem);
    return byDepth.try_emplace(shape.k, shape).first->second != shape;
  });
}

void expandProducts(const Call& call, Steps& steps) {
  const bool needsOneOrder = mixesShapesOfOneDepth(call.groups);
  for (const Group& group : call.groups) {
    Call part{group.problem, group.operands};
    part.problem.scratchLimit = call.problem.scratchLimit;
    part.problem.withoutClusters = call.problem.withoutClusters;
    part.problem.isPanel = call.groups.size() > 1;
    if (needsOneOrder) part.problem.invariance = Invariance::acrossGroups;
    // Groups that differ only in beta must add alike too.
    steps.gemm(part, withoutEpilogue(part.problem));
  }
}

void expandGrouped(const Call& call, const Recipe& recipe, Steps& steps) {
  recipe.plan.hasKernel() ? expandLaunches(call, steps) : expandProducts(call, steps);
}

std::string_view whyGroupedIsIllegal(const Plan& plan, const Problem& problem) {
  const bool isInvariant = problem.invariance == Invariance::acrossCalls;
  return plan.hasKernel() && isInvariant ? "it is not batch-invariant" : "";
}

}  // namespace

constinit const Method kGroupedMethod{isGemmOf<Form::grouped>, whyGroupedIsIllegal, expandGrouped};

}  // namespace switchblas
