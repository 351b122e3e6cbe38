#include "runtime/logging/tally_keeper.hpp"

#include <tuple>

#include "runtime/logging/summary.hpp"

namespace switchblas {
namespace {

void countIn(Tally& tally, const Outcome& outcome) {
  ++tally.calls;
  tally.flops += outcome.flops;
}

}  // namespace

void TallyKeeper::add(const Outcome& outcome) {
  countIn(tallies_.fates.at(static_cast<size_t>(outcome.fate)), outcome);
  if (isByUserTable(outcome)) countIn(tallies_.byUserTable, outcome);
  if (outcome.fate != Fate::served) addReason(outcome);
  if (!outcome.problem) return;
  if (outcome.fate == Fate::served || outcome.isForSpeed) addForecast(*outcome.problem);
  const Shapes::key_type key{*outcome.problem, kernelOrFate(outcome)};
  const auto shape =
      shapes_.size() < kMaxShapes ? shapes_.try_emplace(key).first : shapes_.find(key);
  if (shape == shapes_.end()) return;
  countIn(shape->second, outcome);
  showIfAmongTop(*shape);
}

void TallyKeeper::addReason(const Outcome& outcome) {
  const std::pair<Fate, std::string_view> key{outcome.fate, outcome.reason};
  auto known = reasons_.find(key);
  if (known == reasons_.end()) {
    if (reasons_.size() == Tallies::kMaxReasons) return;
    Tallies::Reason& row = tallies_.reasons.at(reasons_.size());
    row = {outcome.fate, Tallies::Label(outcome.reason)};
    known = reasons_.emplace(key, &row.tally).first;
  }
  countIn(*known->second, outcome);
}

// Only there does scratch memory decide much. Smaller calls would not repay the forecast's time.
void TallyKeeper::addForecast(const Problem& problem) {
  constexpr double kLeastFlops = 1e10;
  if (!forecaster_ || problem.input != DataType::f64 || flopsOf(problem) < kLeastFlops) return;
  auto known = forecasts_.find(problem);
  if (known == forecasts_.end()) {
    if (forecasts_.size() == kMaxShapes) return;
    known = forecasts_.emplace(problem, forecaster_(problem)).first;
  }
  tallies_.ofLargeFp64.add(known->second);
}

// Counts only grow, so a shape can enter the top only as it is counted, in place of the last.
void TallyKeeper::showIfAmongTop(const Shape& shape) {
  const auto isAhead = [](const Shape* one, const Shape* other) {
    if (one == nullptr || other == nullptr) return one != nullptr;
    return std::tie(other->second.flops, one->first) < std::tie(one->second.flops, other->first);
  };
  auto* place = std::ranges::find(shown_, &shape);
  if (place != shown_.end()) {
    tallies_.topShapes.at(place - shown_.begin()).tally = shape.second;
    return;
  }
  place = std::ranges::max_element(shown_, isAhead);
  if (!isAhead(&shape, *place)) return;
  *place = &shape;
  const auto& [problem, kernel] = shape.first;
  tallies_.topShapes.at(place - shown_.begin()) = {problem, Tallies::Label(kernel), shape.second};
}

}  // namespace switchblas
