#include "methods/methods.hpp"

#include <array>

#include "core/legality.hpp"

namespace switchblas {
namespace {

// In the order of MethodId.
constexpr std::array kMethods{&kDirectMethod,  &kF16PairMethod, &kInt8ResiduesMethod,
                              &kComplexMethod, &kGroupedMethod, &kSymmetricMethod,
                              &kTrsmMethod};

}  // namespace

const Method& methodAt(MethodId id) { return *kMethods[static_cast<size_t>(id)]; }

MethodId methodFor(Form form) {
  if (form == Form::real) return MethodId::direct;
  return form == Form::complex ? MethodId::complex : MethodId::grouped;
}

MethodId methodOf(const KernelSpec& spec) {
  if (spec.solves) return MethodId::trsm;
  if (spec.arithmetic == Arithmetic::residues) return MethodId::int8Residues;
  return isPacked(spec.arithmetic) ? MethodId::f16Pair : methodFor(spec.form);
}

std::string_view whyIllegal(std::span<const KernelSpec> specs, const Plan& plan,
                            const Problem& problem, const DeviceInfo& device) {
  const Method& method = methodAt(plan.method);
  if (!method.serves(problem)) return "a method for another kind of call";
  const std::string_view why = method.whyIllegal(plan, problem);
  if (!why.empty() || !plan.hasKernel()) return why;
  const KernelSpec& spec = specs[static_cast<size_t>(plan.kernel)];
  if (methodOf(spec) != plan.method) return "a kernel of another method";
  return whyPlanIsIllegal(spec, plan, problem, device);
}

Recipe recipeOf(std::span<const KernelSpec> specs, const Plan& plan, const Problem& problem) {
  if (!plan.hasKernel()) return {plan};
  const KernelSpec& spec = specs[static_cast<size_t>(plan.kernel)];
  return {plan, &spec, layOutScratch(problem, spec, plan).value()};
}

}  // namespace switchblas
