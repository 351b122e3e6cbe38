#include "tools/tuner/summary.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <ostream>
#include <set>

#include "heuristics/plan_search.hpp"

namespace switchblas::tuner {
namespace {

constexpr size_t kWorstShown = 12;

struct Row {
  const harness::Shape* shape = nullptr;
  double ratio = 0;
  std::string detail;
};

std::string describe(const Timing& timing, std::span<const KernelSpec> specs) {
  return fmt::format("{} {:.1f} us", toString(timing.plan, specs), timing.microseconds);
}

void printRows(std::ostream& out, const char* title, std::vector<Row> rows) {
  if (rows.empty()) return;
  std::map<std::string, std::map<std::string, std::vector<double>>> cells;
  for (const Row& row : rows) {
    const Problem& problem = row.shape->problem;
    const std::string type(problem.precision == Precision::native ? "native"
                                                                  : typeLabelOf(problem));
    for (const std::string& suite : std::set<std::string>{row.shape->suite, "all"}) {
      cells[suite][type].push_back(row.ratio);
      cells[suite]["all"].push_back(row.ratio);
    }
  }
  const auto types = cells["all"];
  out << fmt::format("{}, geometric mean\n{:>20}", title, "shapes");
  for (const auto& type : types) out << fmt::format("{:>8}", type.first);
  for (auto& [suite, ratios] : cells) {
    out << fmt::format("\n{:<14}{:6}", suite, ratios["all"].size());
    for (const auto& type : types) {
      const std::vector<double>& cell = ratios[type.first];
      out << (cell.empty() ? fmt::format("{:>8}", '-')
                           : fmt::format("{:8.3f}", geometricMean(cell)));
    }
  }
  out << "\n\nWorst shapes\n";
  std::ranges::stable_sort(rows, {}, &Row::ratio);
  rows.resize(std::min(rows.size(), kWorstShown));
  for (const Row& row : rows) {
    out << fmt::format("  {:.3f}  {}: {}\n", row.ratio, toString(row.shape->problem), row.detail);
  }
  out << '\n';
}

}  // namespace

double geometricMean(std::span<const double> ratios) {
  double logs = 0;
  for (const double ratio : ratios) logs += std::log(ratio);
  return std::exp(logs / static_cast<double>(ratios.size()));
}

void printSpeedups(std::ostream& out, std::span<const ShapeTimings> shapes,
                   std::span<const KernelSpec> specs) {
  std::vector<Row> rows;
  for (const ShapeTimings& measured : shapes) {
    if (measured.cublasMicroseconds == 0) continue;
    const Timing& winner = measured.timings.front();
    rows.push_back({&measured.shape, measured.cublasMicroseconds / winner.microseconds,
                    describe(winner, specs)});
  }
  printRows(out, "cuBLAS's time over the winner's", std::move(rows));
}

void printScores(std::ostream& out, std::span<const ShapeScore> scores,
                 std::span<const KernelSpec> specs) {
  std::vector<Row> rows;
  std::vector<double> speedups;
  for (const ShapeScore& score : scores) {
    const ShapeTimings& measured = *score.measured;
    const Timing& best = measured.fastest();
    rows.push_back({&measured.shape, best.microseconds / score.chosen.microseconds,
                    describe(score.chosen, specs) + "; best " + describe(best, specs)});
    if (measured.cublasMicroseconds > 0)
      speedups.push_back(measured.cublasMicroseconds / score.chosen.microseconds);
  }
  printRows(out, "Best time over chosen time", std::move(rows));
  if (!speedups.empty())
    out << fmt::format("cuBLAS's time over chosen time: {:.3f}\n", geometricMean(speedups));
  out << fmt::format("Choices that were never timed, and gave way to the next that was: {} of {}\n",
                     std::ranges::count(scores, false, &ShapeScore::wasTimed), scores.size());
}

}  // namespace switchblas::tuner
