// The passes around a GEMM kernel: aligned copies before it, and the sum of split-K after it.
#pragma once

#include "kernels/parts/launch.hpp"

namespace switchblas {

struct RepackJob {
  Matrix source;
  void* target = nullptr;
  Extent stored;  // in the target
  int64_t targetLd = 0;
  int64_t batch = 0;        // 0: nothing to copy
  bool transposes = false;  // only for B, and only for 4-byte elements
};

struct RepackJobs {
  RepackJob a;
  RepackJob b;
};

// Copies both operands in one launch.
cudaError_t launchRepack(const RepackJobs& jobs, const Launch& launch);

// Adds up the slots of every tile, and writes D. The order follows from `ofLargestPanel`, so that
// it is the same in all panels of a call.
cudaError_t launchReduce(const Launch& launch, const Schedule& ofLargestPanel);

}  // namespace switchblas
