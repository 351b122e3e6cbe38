// Runs one plan directly, past the selector and the cuBLAS entry points: for the tuner and for
// tests of single kernels.
#pragma once

#include "core/plan.hpp"
#include "tools/harness/gpu.hpp"

namespace switchblas::harness {

class PlanRunner {
 public:
  explicit PlanRunner(const Gpu& gpu);

  // Throws if the plan is illegal or needs more than kDefaultScratchLimit bytes of scratch. The
  // contender must not outlive the runner.
  Contender contender(const Problem& problem, const Plan& plan) const;

  // Every plan uses the start of this buffer.
  const DeviceBuffer& scratch() const { return scratch_; }

 private:
  const Gpu& gpu_;
  DeviceBuffer scratch_;
};

}  // namespace switchblas::harness
