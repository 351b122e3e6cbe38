#include "runtime/logging/summary.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace switchblas {
namespace {

std::string_view nameOf(Fate fate) {
  constexpr std::array<std::string_view, kFateCount> kNames{"served", "forwarded", "refused",
                                                            "failed"};
  return kNames.at(static_cast<size_t>(fate));
}

std::string_view kernelOrFate(const Outcome& outcome) {
  if (!outcome.choice) return nameOf(outcome.fate);
  return outcome.choice->spec->name;
}

std::string describe(const Problem& problem) {
  const bool isAsked = problem.invariance == Invariance::acrossCalls;
  return toString(problem) +
         (isAsked ? ", batch-invariant because the caller forbids split-K" : "") +
         (problem.withoutClusters ? ", after the driver refused a launch" : "");
}

std::string row(uint64_t calls, double flops, double allFlops, std::string_view label) {
  return fmt::format("{:10} {:13.3f} {:6.1f}%  {}", calls, flops / 1e9,
                     allFlops > 0 ? 100 * flops / allFlops : 0.0, label);
}

// Where the choice came from and how it runs, or else why there is none.
std::string detailsOf(const Outcome& outcome) {
  if (!outcome.choice) return outcome.reason;
  const Plan& plan = outcome.choice->plan;
  const std::string split =
      plan.splitK > 1 ? fmt::format(", split {} {}", plan.splitK, nameOf(plan.reduction)) : "";
  return fmt::format("{}{}, {} method", nameOf(outcome.choice->source), split, nameOf(plan.method));
}

}  // namespace

std::string describeCall(const char* function, const Outcome& outcome) {
  return fmt::format("{}{}: {} ({})", function,
                     outcome.problem ? " " + describe(*outcome.problem) : "", kernelOrFate(outcome),
                     detailsOf(outcome));
}

void Summary::add(const Outcome& outcome) {
  const auto count = [&](Tally& tally) {
    ++tally.calls;
    tally.flops += outcome.flops;
  };
  const std::lock_guard lock(mutex_);
  count(fates_.at(static_cast<size_t>(outcome.fate)));
  if (isByUserTable(outcome)) count(byUserTable_);
  if (outcome.fate != Fate::served) count(reasons_[{outcome.fate, outcome.reason}]);
  if (!outcome.problem) return;
  const Shape shape{*outcome.problem, kernelOrFate(outcome)};
  if (shapes_.size() < kMaxShapes || shapes_.contains(shape)) count(shapes_[shape]);
}

std::vector<std::string> Summary::lines() const {
  const std::lock_guard lock(mutex_);
  double allFlops = 0;
  for (const Tally& tally : fates_) allFlops += tally.flops;
  std::vector<std::string> lines{"     calls         GFLOP   share"};
  const auto print = [&](const Tally& tally, std::string_view label) {
    lines.push_back(row(tally.calls, tally.flops, allFlops, label));
  };

  for (const Fate fate : {Fate::served, Fate::forwarded, Fate::refused, Fate::failed}) {
    const Tally& tally = fates_.at(static_cast<size_t>(fate));
    if (tally.calls > 0 || fate <= Fate::forwarded) print(tally, nameOf(fate));
    if (fate == Fate::served && byUserTable_.calls > 0) print(byUserTable_, "  by your table");
    for (const auto& [why, part] : reasons_) {
      if (why.first == fate) print(part, std::string("  ").append(why.second));
    }
  }

  std::vector<std::pair<Shape, Tally>> top(shapes_.begin(), shapes_.end());
  std::ranges::stable_sort(top, std::greater{},
                           [](const auto& entry) { return entry.second.flops; });
  top.resize(std::min(top.size(), kShapesShown));
  if (!top.empty()) lines.emplace_back("top shapes:");
  for (const auto& [shape, tally] : top) {
    print(tally, describe(shape.problem).append(": ").append(shape.kernel));
  }
  return lines;
}

}  // namespace switchblas
