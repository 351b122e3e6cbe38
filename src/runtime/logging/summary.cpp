#include "runtime/logging/summary.hpp"

#include <algorithm>
#include <cinttypes>
#include <cstdio>

#include "kernels/catalogue.hpp"

namespace switchblas {
namespace {

std::string_view nameOf(Fate fate) {
  constexpr std::array<std::string_view, kFateCount> kNames{"served", "forwarded", "refused",
                                                            "failed"};
  return kNames.at(static_cast<size_t>(fate));
}

std::string_view kernelOrFate(const Outcome& outcome) {
  if (outcome.kernel != nullptr) return outcome.kernel;
  if (!outcome.choice) return nameOf(outcome.fate);
  return kernelSpecs()[static_cast<size_t>(outcome.choice->plan.kernel)].name;
}

std::string describe(Form form, const Problem& problem) {
  constexpr std::array kPrefixes{"", "complex ", "groups up to "};
  constexpr std::array kSuffixes{"", "", ", batch-invariant because the caller forbids split-K"};
  return kPrefixes.at(static_cast<size_t>(form)) + toString(problem) +
         kSuffixes.at(static_cast<size_t>(problem.invariance)) +
         (problem.withoutClusters ? ", after the driver refused a launch" : "");
}

std::string row(uint64_t calls, double flops, double allFlops, std::string_view label) {
  std::array<char, 96> numbers{};
  std::snprintf(numbers.data(), numbers.size(), "%10" PRIu64 " %13.3f %6.1f%%  ", calls,
                flops / 1e9, allFlops > 0 ? 100 * flops / allFlops : 0.0);
  return std::string(numbers.data()).append(label);
}

}  // namespace

std::string describeCall(const char* function, const Outcome& outcome) {
  std::string line = function;
  if (outcome.problem) line.append(" ").append(describe(outcome.form, *outcome.problem));
  line.append(": ").append(kernelOrFate(outcome));
  if (outcome.kernel != nullptr) return line;
  line.append(" (");
  if (!outcome.choice) return line.append(outcome.reason).append(")");
  const Plan& plan = outcome.choice->plan;
  line.append(nameOf(outcome.choice->source));
  if (plan.splitK > 1) {
    line.append(", split ").append(std::to_string(plan.splitK));
    line.append(" ").append(nameOf(plan.reduction));
  }
  return line.append(")");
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
  const Shape shape{*outcome.problem, outcome.form, kernelOrFate(outcome)};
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
    print(tally, describe(shape.form, shape.problem).append(": ").append(shape.kernel));
  }
  return lines;
}

}  // namespace switchblas
