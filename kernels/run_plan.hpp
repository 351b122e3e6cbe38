// The one way into the kernels. Runs a plan panel by panel: repack, multiply, reduce.
#pragma once

#include <cuda_runtime_api.h>

#include "core/device_info.hpp"
#include "core/operands.hpp"
#include "core/plan.hpp"
#include "core/scratch_layout.hpp"

namespace switchblas {

struct Execution {
  const DeviceInfo& device;
  cudaStream_t stream = nullptr;
  void* scratch = nullptr;  // layout.bytes() of it, aligned to kScratchAlignment, with any content
};

// `plan` must pass supports(), `layout` must come from layOutScratch(), and m, n and batch must be
// positive. Only a universal kernel accepts a null A or B.
cudaError_t runPlan(const Problem& problem, const Operands& operands, const Plan& plan,
                    const ScratchLayout& layout, const Execution& execution);

}  // namespace switchblas
