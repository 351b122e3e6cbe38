// Whether a kernel, and a plan for it, gives the right answer to a problem on a device.
// Every plan passes supports() before it runs, wherever it came from.
#pragma once

#include <string_view>

#include "core/kernel_spec.hpp"
#include "core/plan.hpp"

namespace switchblas {

// The limits that all kernels for block scales or an FP8 D share. Null for a problem within them,
// and for one that has neither.
const char* whyFp8ModeIsUncovered(const Problem& problem);

// Why no plan for this kernel is legal, in words for the user; empty if one may be.
std::string_view whyKernelIsIllegal(const KernelSpec& spec, const Problem& problem,
                                    const DeviceInfo& device);

// The same for one plan, whose kernel `spec` describes.
std::string_view whyPlanIsIllegal(const KernelSpec& spec, const Plan& plan, const Problem& problem,
                                  const DeviceInfo& device);

inline bool supports(const KernelSpec& spec, const Plan& plan, const Problem& problem,
                     const DeviceInfo& device) {
  return whyPlanIsIllegal(spec, plan, problem, device).empty();
}

}  // namespace switchblas
