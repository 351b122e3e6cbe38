#include "heuristics/repertoire.hpp"

#include <algorithm>

#include "methods/accuracy_rules.hpp"
#include "methods/methods.hpp"

namespace switchblas {

Repertoire::Repertoire(std::span<const KernelSpec> specs, const DeviceInfo& device,
                       const SelectorOptions& options, std::initializer_list<const Table*> tables)
    : specs_(specs), device_(device) {
  for (const KernelSpec& spec : specs) {
    const auto drops = [&spec](const Table* table) {
      return table != nullptr && std::ranges::count(table->dropped, spec.name) > 0;
    };
    const bool isForced = options.forcedKernel == &spec - specs.data();
    isLeftOut_.push_back((options.withoutPairs && isPacked(spec.arithmetic)) ||
                         (options.withoutResidues && spec.arithmetic == Arithmetic::residues) ||
                         (!isForced && isSuperseded(spec)) || std::ranges::any_of(tables, drops));
  }
}

// A portable kernel pays for the same packing as one with the device's own instructions, and then
// multiplies more slowly. No table has factors for it there, so the model would flatter it.
bool Repertoire::isSuperseded(const KernelSpec& spec) const {
  if (!isPacked(spec.arithmetic) || spec.tensorFlopsPerCycle > 0) return false;
  return std::ranges::any_of(specs_, [&](const KernelSpec& other) {
    return other.arithmetic == spec.arithmetic && other.tensorFlopsPerCycle > 0 &&
           device_.codeSm() >= other.minSm && device_.sm <= other.maxSm;
  });
}

bool Repertoire::isLeftOut(const KernelSpec& spec) const {
  return isLeftOut_[static_cast<size_t>(&spec - specs_.data())];
}

bool Repertoire::isLeftOut(const Plan& plan) const {
  return plan.hasKernel() && isLeftOut_[static_cast<size_t>(plan.kernel)];
}

bool Repertoire::isLegal(const Plan& plan, const Problem& problem) const {
  return whyIllegal(specs_, plan, problem, device_).empty();
}

bool Repertoire::isAccurate(const Plan& plan, const Problem& problem) const {
  return isAccurateEnough(specs_, plan, problem);
}

bool Repertoire::isSlowed(const Plan& plan, const Problem& problem) const {
  return plan.hasKernel() &&
         isSlowedByEpilogue(specs_[static_cast<size_t>(plan.kernel)], plan, problem);
}

bool Repertoire::carriesOver(const Plan& plan, const Problem& problem) const {
  if (isLeftOut(plan)) return false;
  if (plan.method != MethodId::f16Pair) return isAccurate(plan, problem);
  const ScratchLayout panel = recipeOf(specs_, plan, problem).scratch;
  const bool isWhole =
      panel.panelM == problem.m && panel.panelN == problem.n && panel.panelBatch == problem.batch;
  return (isWhole || problem.scratchLimit >= kDefaultScratchLimit) && isAccurate(plan, problem);
}

}  // namespace switchblas
