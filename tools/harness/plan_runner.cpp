#include "tools/harness/plan_runner.hpp"

#include <stdexcept>

#include "core/legality.hpp"
#include "kernels/catalogue.hpp"
#include "kernels/run_plan.hpp"

namespace switchblas::harness {

PlanRunner::PlanRunner(const Gpu& gpu) : gpu_(gpu), scratch_(kDefaultScratchLimit) {}

Contender PlanRunner::contender(const Problem& problem, const Plan& plan) const {
  const KernelSpec& spec = kernelSpecs()[static_cast<size_t>(plan.kernel)];
  const std::string_view why = whyPlanIsIllegal(spec, plan, problem, gpu_.device());
  const std::optional<ScratchLayout> layout =
      why.empty() ? layOutScratch(problem, spec, plan) : std::nullopt;
  if (!layout || layout->bytes() > scratch_.bytes()) {
    throw std::runtime_error(spec.name + " cannot run " + toString(problem) + ": " +
                             std::string(layout ? "not enough scratch memory" : why));
  }
  return [this, &spec, problem, plan, layout = *layout](const Operands& operands) {
    const Execution execution{gpu_.device(), gpu_.stream(), scratch_.data()};
    check(runPlan(problem, operands, plan, layout, execution).error, spec.name);
  };
}

}  // namespace switchblas::harness
