// The list of methods, and whether a plan of any of them is legal.
#pragma once

#include "methods/method.hpp"

namespace switchblas {

const Method& methodAt(MethodId id);

// The one that serves any GEMM of this form.
MethodId methodFor(Form form);

// The one that launches this kernel.
MethodId methodOf(const KernelSpec& spec);

// In words for the user; empty if the plan is legal. No other plan ever runs, wherever it came
// from.
std::string_view whyIllegal(std::span<const KernelSpec> specs, const Plan& plan,
                            const Problem& problem, const DeviceInfo& device);

// For a legal plan.
Recipe recipeOf(std::span<const KernelSpec> specs, const Plan& plan, const Problem& problem);

inline void expand(const Call& call, const Recipe& recipe, Steps& steps) {
  methodAt(recipe.plan.method).expand(call, recipe, steps);
}

}  // namespace switchblas
