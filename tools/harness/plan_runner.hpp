// Runs one plan directly, past the decision and the cuBLAS entry points: for the tuner and for
// tests of single kernels.
#pragma once

#include "heuristics/selector.hpp"
#include "tools/harness/gpu.hpp"
#include "tools/harness/operations.hpp"
#include "tools/harness/spread.hpp"

namespace switchblas::harness {

class PlanRunner {
 public:
  explicit PlanRunner(const Gpu& gpu);

  // Throws if the plan is illegal or needs more scratch than the problem allows. The
  // contender must not outlive the runner, nor `chooser`, which gives the device and the plans of
  // the products that a method asks for.
  Contender contender(const Problem& problem, const Plan& plan, const Chooser& chooser,
                      Spread spread = {}, ImaginaryParts imaginary = {}) const;

  // With the shipped choices for this GPU.
  Contender contender(const Problem& problem, const Plan& plan) const {
    return contender(problem, plan, selector_);
  }

  const Selector& selector() const { return selector_; }

  // Every plan uses the start of this buffer.
  const DeviceBuffer& scratch() const { return scratch_; }

 private:
  const Gpu& gpu_;
  Selector selector_;
  mutable DeviceBuffer scratch_;
};

}  // namespace switchblas::harness
