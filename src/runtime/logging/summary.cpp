#include "runtime/logging/summary.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <tuple>

namespace switchblas {
namespace {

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

template <class Row, size_t kCount, class Key>
std::vector<Row> usedRowsInOrder(const std::array<Row, kCount>& rows, Key key) {
  std::vector<Row> used(rows.begin(), rows.end());
  std::erase_if(used, [](const Row& entry) { return entry.tally.calls == 0; });
  std::ranges::sort(used, {}, key);
  return used;
}

}  // namespace

std::string_view nameOf(Fate fate) {
  constexpr std::array<std::string_view, kFateCount> kNames{"served", "forwarded", "refused",
                                                            "failed"};
  return kNames.at(static_cast<size_t>(fate));
}

std::string_view kernelOrFate(const Outcome& outcome) {
  if (!outcome.choice) return nameOf(outcome.fate);
  return outcome.choice->spec->name;
}

std::string describeCall(const char* function, const Outcome& outcome) {
  return fmt::format("{}{}: {} ({})", function,
                     outcome.problem ? " " + describe(*outcome.problem) : "", kernelOrFate(outcome),
                     detailsOf(outcome));
}

std::vector<std::string> summaryLines(const Tallies& tallies) {
  const double allFlops = tallies.total().flops;
  std::vector<std::string> lines{"     calls         GFLOP   share"};
  const auto print = [&](const Tally& tally, std::string_view label) {
    lines.push_back(row(tally.calls, tally.flops, allFlops, label));
  };

  const auto reasons =
      usedRowsInOrder(tallies.reasons, [](const auto& reason) { return reason.text.view(); });
  for (const Fate fate : {Fate::served, Fate::forwarded, Fate::refused, Fate::failed}) {
    const Tally& tally = tallies.of(fate);
    if (tally.calls > 0 || fate <= Fate::forwarded) print(tally, nameOf(fate));
    if (fate == Fate::served && tallies.byUserTable.calls > 0) {
      print(tallies.byUserTable, "  by your table");
    }
    for (const Tallies::Reason& reason : reasons) {
      if (reason.fate == fate) print(reason.tally, std::string("  ").append(reason.text.view()));
    }
  }

  const auto top = usedRowsInOrder(tallies.topShapes, [](const auto& shape) {
    return std::tuple(-shape.tally.flops, shape.problem, shape.kernel.view());
  });
  if (!top.empty()) lines.emplace_back("top shapes:");
  for (const auto& [problem, kernel, tally] : top) {
    print(tally, describe(problem).append(": ").append(kernel.view()));
  }
  if (const std::optional<ScratchAdvice> advice = tallies.ofLargeFp64.advice()) {
    lines.push_back(advice->sentenceOn("the time of large FP64 calls"));
  }
  return lines;
}

}  // namespace switchblas
