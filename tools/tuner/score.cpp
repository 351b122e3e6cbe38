#include "tools/tuner/score.hpp"

#include <algorithm>
#include <map>

#include "heuristics/plan_search.hpp"
#include "tools/tuner/fit.hpp"
#include "tools/tuner/train_ranker.hpp"

namespace switchblas::tuner {
namespace {

constexpr size_t kFolds = 5;

// The plan's own timing, else that of the same plan with the band that was screened.
const Timing* timingOf(const ShapeTimings& measured, const Plan& plan) {
  const Timing* found = nullptr;
  for (const Timing& timing : measured.timings) {
    if (timing.plan == plan) return &timing;
    Plan rebanded = timing.plan;
    rebanded.band = plan.band;
    if (rebanded == plan) found = &timing;
  }
  return found;
}

ShapeScore scoreShape(const ShapeTimings& measured, const PlanSearch& search) {
  const Problem& problem = measured.shape.problem;
  const auto isTimed = [&measured](const Plan& plan) {
    return timingOf(measured, plan) != nullptr;
  };
  const std::optional<Candidate> chosen = search.best(problem, isTimed);
  return {&measured,
          chosen ? *timingOf(measured, chosen->plan)
                 : std::ranges::max(measured.timings, {}, &Timing::microseconds),
          isTimed(search.best(problem).value().plan)};
}

std::vector<ShapeScore> scoreShapes(const std::vector<const ShapeTimings*>& shapes,
                                    const Table& table, std::span<const KernelSpec> specs) {
  std::map<std::string, PlanSearch> searches;
  std::vector<ShapeScore> scores;
  for (const ShapeTimings* measured : shapes) {
    const DeviceInfo& device = measured->device;
    const auto search =
        searches.try_emplace(device.name, specs, device, table.constants, table.ranker).first;
    scores.push_back(scoreShape(*measured, search->second));
  }
  return scores;
}

}  // namespace

std::vector<ShapeScore> scoreHeldOut(std::span<const ShapeTimings> shapes, const Table& table,
                                     std::span<const KernelSpec> specs) {
  std::vector<const ShapeTimings*> all;
  for (const ShapeTimings& measured : shapes) all.push_back(&measured);
  return scoreShapes(all, table, specs);
}

std::vector<ShapeScore> crossValidate(std::span<const ShapeTimings> shapes,
                                      std::span<const KernelSpec> specs) {
  std::vector<ShapeScore> scores;
  for (size_t fold = 0; fold < kFolds; ++fold) {
    std::vector<const ShapeTimings*> heldOut;
    std::vector<ShapeTimings> seen;
    Table table;
    for (const ShapeTimings& measured : shapes) {
      // By size alone, so that a shape's twins in other types and on other cards go with it.
      const Problem& p = measured.shape.problem;
      if (ProblemHash{}({.m = p.m, .n = p.n, .k = p.k, .batch = p.batch}) % kFolds == fold) {
        heldOut.push_back(&measured);
      } else {
        seen.push_back(measured);
      }
    }
    table.constants = fitConstants(seen, specs);
    table.ranker = trainRanker(seen, specs, table.constants);
    std::ranges::copy(scoreShapes(heldOut, table, specs), std::back_inserter(scores));
  }
  return scores;
}

}  // namespace switchblas::tuner
