#include "tools/harness/plan_runner.hpp"

#include <fmt/core.h>

#include <stdexcept>

#include "core/normalise.hpp"
#include "heuristics/tally.hpp"
#include "kernels/catalogue.hpp"
#include "methods/methods.hpp"
#include "runtime/launcher.hpp"

namespace switchblas::harness {
namespace {

std::vector<Group> groupsOf(const Problem& problem, const Operands& operands, Spread spread) {
  std::vector<Group> groups;
  for (int64_t index = 0; index < problem.batch; ++index) {
    auto& [own, its] = groups.emplace_back(Group{problem, operands});
    own.form = Form::real;
    own.n = spread.columnsOf(index);
    own.batch = 1;
    for (Matrix* matrix : {&its.a, &its.b, &its.c, &its.d}) {
      *matrix = moved(*matrix, {.batch = index}, false, true);
    }
  }
  return groups;
}

}  // namespace

PlanRunner::PlanRunner(const Gpu& gpu)
    : gpu_(gpu), selector_(kernelSpecs(), gpu.device()), scratch_(kDefaultScratchLimit) {}

Contender PlanRunner::contender(const Problem& problem, const Plan& plan, const Chooser& chooser,
                                Spread spread, ImaginaryParts imaginary) const {
  const std::string name = toString(plan, kernelSpecs());
  const auto refusal = [name, problem](std::string_view why) {
    return std::runtime_error(fmt::format("{} cannot run {}: {}", name, toString(problem), why));
  };
  const std::string_view why = whyIllegal(kernelSpecs(), plan, problem, chooser.device());
  if (!why.empty()) throw refusal(why);
  scratch_.reserve(std::min(problem.scratchLimit, kLargestScratchLimit));
  const Choice choice{recipeOf(kernelSpecs(), plan, problem)};
  return [=, this, &chooser](const Operands& operands) {
    Call call{problem, operands, imaginary.alpha, imaginary.beta};
    call.hasRealBeta = isHerk(problem);
    call.hasRealAlpha = isHerk(problem) && operands.a.data == operands.b.data;
    std::vector<Group> groups;
    if (problem.form == Form::grouped) {
      call.groups = groups = groupsOf(problem, operands, spread);
      normalise(call, false);
    }
    const Tally tally(call, choice, chooser);
    if (!tally.isComplete()) throw refusal("one of its products has no plan");
    if (tally.scratchBytes() > scratch_.bytes()) throw refusal("not enough scratch memory");
    const std::span scratch(scratch_.data(), static_cast<size_t>(tally.scratchBytes()));
    check(launch(call, choice, chooser, gpu_.stream(), scratch).error, name);
  };
}

}  // namespace switchblas::harness
