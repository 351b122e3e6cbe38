#include "tools/tuner/campaign.hpp"

#include <algorithm>
#include <set>
#include <stdexcept>

namespace switchblas::tuner {
namespace {

constexpr double kSecondsBetweenSaves = 3;

std::string describe(const DeviceInfo& device) {
  return device.name + " (sm_" + std::to_string(device.sm) + ", " + std::to_string(device.smCount) +
         " SMs)";
}

// A change of input type refills the operands. Sorting only nearby shapes keeps the mix of types
// even when the budget cuts the list short.
void groupByType(std::span<harness::Shape> shapes) {
  constexpr size_t kNearby = 100;
  for (size_t first = 0; first < shapes.size(); first += kNearby) {
    std::ranges::stable_sort(shapes.subspan(first, std::min(kNearby, shapes.size() - first)), {},
                             [](const harness::Shape& shape) { return shape.problem.input; });
  }
}

}  // namespace

Table openTable(const std::filesystem::path& path, const DeviceInfo& device,
                const std::string& toolkit, const std::string& command, const Table* calibrated) {
  Table table = std::filesystem::exists(path) ? *loadTable(path) : Table{device, toolkit};
  if (table.device.sm != device.sm || table.device.smCount != device.smCount) {
    throw std::runtime_error(path.string() + ": was tuned on " + describe(table.device) +
                             ", not on " + describe(device) + "; name another file");
  }
  if (std::ranges::count(table.commands, command) == 0) table.commands.push_back(command);
  if (calibrated != nullptr) table.dropped = calibrated->dropped;
  return table;
}

Outcome runCampaign(const Campaign& campaign, std::vector<harness::Shape> shapes,
                    Stopwatch& stopwatch) {
  Table table = openTable(campaign.tablePath, campaign.device, campaign.toolkit, campaign.command,
                          campaign.calibrated.get());
  if (table.device.name != campaign.device.name) {
    campaign.report("adding rows from " + campaign.device.name + " to a table of " +
                    table.device.name);
  }
  std::optional<TimingsWriter> timings;
  if (!campaign.timingsPath.empty()) timings.emplace(campaign.timingsPath, campaign.specs);
  // A path that cannot be written should fail before any GPU time is spent.
  saveTable(table, campaign.tablePath);

  std::optional<Selector> selector;
  const auto useTable = [&] {
    selector.emplace(campaign.specs, campaign.device,
                     SelectorOptions{.userTable = std::make_shared<const Table>(table),
                                     .calibrated = campaign.calibrated});
  };
  useTable();

  Outcome outcome;
  std::set<Problem> seen;
  std::erase_if(shapes, [&](const harness::Shape& shape) {
    if (!seen.insert(shape.problem).second) return true;
    // A row whose kernel has gone is tuned again.
    const bool known =
        !campaign.retune && table.has(shape.problem) &&
        selector->choose(shape.problem).value_or(Choice{}).source == Source::userTable;
    outcome.known += known ? 1 : 0;
    return known;
  });
  // Other methods are timed with the real products that they ask for, so those are tuned first.
  const auto others = std::ranges::stable_partition(shapes, [](const harness::Shape& shape) {
    const Problem& p = shape.problem;
    return p.form == Form::real &&
           (p.operation == Operation::gemm || p.operation == Operation::lowerTiles);
  });
  groupByType({shapes.begin(), others.begin()});
  groupByType(others);

  const auto tune = [&](const harness::Shape& shape) {
    if (!others.empty() && &shape == &others.front()) useTable();
    const Contest contest{campaign.specs, campaign.device, *selector,
                          stopwatch,      campaign.rules,  campaign.report};
    try {
      outcome.tuned.push_back(contest.run(shape));
    } catch (const std::runtime_error& error) {
      campaign.report(toString(shape.problem) + ": not tuned: " + error.what());
      ++outcome.failed;
      stopwatch.checkHealth();
      return;
    }
    putWinner(table, outcome.tuned.back(), campaign.specs);
    if (timings) timings->append(outcome.tuned.back());
  };

  outcome.left = shapes.size();
  try {
    double lastSave = campaign.secondsSpent();
    for (const harness::Shape& shape : shapes) {
      if (campaign.secondsSpent() >= campaign.budgetSeconds || campaign.interrupted()) break;
      tune(shape);
      campaign.progress(shapes.size() - --outcome.left, shapes.size());
      if (campaign.secondsSpent() - lastSave < kSecondsBetweenSaves) continue;
      saveTable(table, campaign.tablePath);
      lastSave = campaign.secondsSpent();
    }
  } catch (...) {
    saveTable(table, campaign.tablePath);
    throw;
  }
  saveTable(table, campaign.tablePath);
  return outcome;
}

}  // namespace switchblas::tuner
