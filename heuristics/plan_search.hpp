// Lists the sensible plans of a problem's kernels, scores them with the cost model, and lets the
// ranker choose among the leaders.
#pragma once

#include <functional>
#include <optional>
#include <span>
#include <vector>

#include "heuristics/cost_model.hpp"

namespace switchblas {

struct Candidate {
  Plan plan;
  double microseconds = 0;  // predicted
};

// Such as "sm90_wgmma_bf16_tn_128x16x64_s8, split 4 (cluster)", or "complex by products".
std::string toString(const Plan& plan, std::span<const KernelSpec> specs);

// A further launch costs the host time that no timing of the GPU shows, so near ties go to the plan
// with fewer.
constexpr double kExtraLaunchMicroseconds = 0.2;

// Whether the call sends the kernel down its slow way out: an activation does, and in FP8 so do C,
// a bias and scales by the line. Slices of a split k all leave by one way.
constexpr bool isSlowedByEpilogue(const KernelSpec& spec, const Plan& plan,
                                  const Problem& problem) {
  const bool isSlow = isFp8(problem.input) ? withoutEpilogue(problem) != problem
                                           : activationOf(problem.epilogue) != Activation::none;
  return spec.fusesSlowly && plan.splitK == 1 && isSlow;
}

class PlanSearch {
 public:
  using Filter = std::function<bool(const Plan&)>;
  using KernelFilter = std::function<bool(const KernelSpec&)>;

  // All but `constants` and `isLeftOut` must outlive it. Without `ranker` the model alone decides.
  PlanSearch(std::span<const KernelSpec> specs, const DeviceInfo& device,
             const ModelConstants& constants, std::span<const float> ranker = {},
             const KernelFilter& isLeftOut = {});

  // The legal plan that scores best, among those that `accept` allows or, without it, those that
  // are accurate enough.
  std::optional<Candidate> best(const Problem& problem, const Filter& accept = {}) const;

  // The predicted time of a legal plan; 0 if it has no kernel.
  double microseconds(const Plan& plan, const Problem& problem) const;

  // The time of a legal plan with a kernel over cuBLAS's, by weights that go with the constants.
  float slowdown(const Plan& plan, const Problem& problem, std::span<const float> forecaster) const;

  // Every sensible, legal and accurate plan, the shortest predicted time first.
  std::vector<Candidate> all(const Problem& problem) const;

 private:
  std::vector<Workload> workloadsOf(const Problem& problem) const;

  std::span<const float> ranker_;
  std::vector<KernelModel> kernels_;
  std::vector<std::vector<size_t>> byTypeAndLayout_;
};

}  // namespace switchblas
