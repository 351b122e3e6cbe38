#include "heuristics/neighbours.hpp"

#include <algorithm>
#include <cmath>
#include <unordered_map>

#include "heuristics/model_constants.hpp"

namespace switchblas {
namespace {

// A distance of 1 is a doubling of m or of n.
constexpr float kFarthest = 3;
constexpr float kFarthestWitness = 2;

// The same sizes all but settle the choice. Any other size may cross a tile or a wave, which only
// the model sees.
double bonusAt(double distance, size_t rank) {
  constexpr double kSameSizes = 0.5;
  constexpr double kNextDoor = 0.12;
  constexpr double kDistanceOfHalf = 0.2;
  const double bonus = distance == 0 ? kSameSizes : kNextDoor / (1 + distance / kDistanceOfHalf);
  return bonus / static_cast<double>(rank + 1);
}

size_t groupOf(DataType input, const Problem& problem) {
  return static_cast<size_t>(input) * 16 + static_cast<size_t>(problem.precision) * 4 +
         static_cast<size_t>(problem.layout);
}

}  // namespace

float expectedSlowdown(Votes votes) {
  std::ranges::sort(votes, {}, &Vote::slowdown);
  return (votes[1].slowdown + votes[2].slowdown) / 2;
}

Neighbours::Neighbours(std::span<const KernelSpec> specs)
    : specs_(specs), twins_(specs.size(), -1) {
  std::unordered_map<std::string, size_t> seen;
  for (size_t index = 0; index < specs.size(); ++index) {
    const auto [first, isNew] = seen.emplace(scopesOf(specs[index]).back(), index);
    if (isNew) continue;
    twins_[index] = static_cast<int>(first->second);
    twins_[first->second] = static_cast<int>(index);
  }
}

Neighbours::Position Neighbours::positionOf(const Problem& problem) {
  const auto octave = [](int64_t size) {
    return std::log2(std::max(1.0F, static_cast<float>(size)));
  };
  // How odd an operand is matters little beside whether it is.
  const auto odd = [](uint8_t alignment) { return alignment < kFullAlignment ? 1.0F : 0.0F; };
  const bool widens = sizeOf(problem.output) > sizeOf(problem.input);
  return {
      octave(problem.m),          octave(problem.n),
      octave(problem.k) * 0.6F,   octave(problem.batch) * 0.7F,
      odd(problem.alignA) * 2,    odd(problem.alignB) * 2,
      odd(problem.alignC) * 0.5F, (widens ? 0.2F : 0.0F) + (problem.pointerArrays ? 1.0F : 0.0F)};
}

void Neighbours::add(const Problem& problem, const Plan& winner, float slowdown) {
  const Position position = positionOf(problem);
  for (const int kernel : {winner.kernel, twins_[static_cast<size_t>(winner.kernel)]}) {
    if (kernel < 0) continue;
    const size_t group = groupOf(specs_[static_cast<size_t>(kernel)].input, problem);
    if (group >= groups_.size()) groups_.resize(group + 1);
    auto& octaves = groups_[group].byOctaveOfM;
    const auto octave = static_cast<size_t>(position[0]);
    if (octave >= octaves.size()) octaves.resize(octave + 1);
    octaves[octave].emplace_back(position, groups_[group].winners.size());
    groups_[group].winners.push_back({.plan = winner, .slowdown = slowdown});
    groups_[group].winners.back().plan.kernel = kernel;
  }
}

Votes Neighbours::votesFor(const Problem& problem) const {
  Votes votes;
  const size_t index = groupOf(problem.input, problem);
  if (index >= groups_.size()) return votes;
  const Group& group = groups_[index];
  const Position here = positionOf(problem);

  std::array<std::pair<float, size_t>, std::tuple_size_v<Votes>> nearest;
  nearest.fill({kFarthest, 0});
  // Outwards from the problem's own octave, so that the rows found so far rule out the far ones.
  for (const int away : {0, -1, 1, -2, 2, -3, 3}) {
    const float start = std::floor(here[0]) + static_cast<float>(away);
    const auto octave = static_cast<size_t>(std::max(start, 0.0F));
    if (start < 0 || octave >= group.byOctaveOfM.size() ||
        std::max(start - here[0], here[0] - start - 1) >= nearest.back().first) {
      continue;
    }
    for (const auto& [position, row] : group.byOctaveOfM[octave]) {
      const auto apart = [&, &there = position](size_t axis) {
        return std::abs(there[axis] - here[axis]);
      };
      float distance = apart(0) + apart(1) + apart(2) + apart(3);
      if (distance >= nearest.back().first) continue;
      distance += apart(4) + apart(5) + apart(6) + apart(7);
      std::pair entry{distance, row};
      for (auto& kept : nearest) {
        if (entry.first < kept.first) std::swap(entry, kept);
      }
    }
  }
  for (size_t rank = 0; rank < votes.size() && nearest[rank].first < kFarthest; ++rank) {
    const auto [distance, row] = nearest[rank];
    votes[rank] = group.winners[row];
    votes[rank].bonus = bonusAt(distance, rank);
    if (distance > kFarthestWitness) votes[rank].slowdown = 1;
  }
  return votes;
}

}  // namespace switchblas
