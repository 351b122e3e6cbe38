// Finds the fastest right plan for one problem: screens a shortlist, tries more splits of the
// leaders, races the finalists against cuBLAS, breaks ties on warm operands, checks the winner,
// then tries other bands.
#pragma once

#include <functional>

#include "heuristics/selector.hpp"
#include "tools/tuner/stopwatch.hpp"
#include "tools/tuner/timings.hpp"

namespace switchblas::tuner {

struct ContestRules {
  size_t candidates = 96;  // the most plans on the shortlist
  std::string skip;        // a glob of kernels to leave out
  bool isThorough = true;  // finals run at sustained power if long, and warm too if short
  std::function<void(const Problem&, const Plan&, const std::string& why)> onGrossError;
};

using Report = std::function<void(const std::string&)>;

struct Contest {
  std::span<const KernelSpec> specs;
  const DeviceInfo& device;
  const Selector& selector;
  Stopwatch& stopwatch;
  ContestRules rules;
  Report report;  // told of each plan that fails or is wrong

  // Throws std::runtime_error if no plan runs and is right.
  ShapeTimings run(const harness::Shape& shape) const;
};

}  // namespace switchblas::tuner
