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

// The error of a call's first launch that failed, if one did.
struct RunResult {
  cudaError_t error = cudaSuccess;
  bool changedD = false;  // by the launches before it, so that no other plan can start over
};

// `plan` must pass supports(), and m, n and batch must be positive. `layout` must come from
// layOutScratch(), for this problem or for one that differs only by a larger m, n or batch. Only a
// universal kernel accepts a null A or B.
RunResult runPlan(const Problem& problem, const Operands& operands, const Plan& plan,
                  const ScratchLayout& layout, const Execution& execution);

}  // namespace switchblas
