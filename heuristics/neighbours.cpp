#include "heuristics/neighbours.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <unordered_map>

namespace switchblas {
namespace {

// A distance of 1 is a doubling of m or of n.
constexpr int kReach = 4;
constexpr int kReachOfSpecial = 8;
constexpr size_t kWitnesses = 4;
constexpr size_t kFewestWitnesses = 2;
// Special rows are few, so some witnesses are far. Those this far behind the nearest have no veto.
constexpr float kFarBehind = 1.5;

// Past these sizes the GPU has long been full, and a larger call compares with cuBLAS alike.
Problem saturated(Problem p) {
  constexpr int64_t kLongSide = 1 << 20;
  constexpr int64_t kLargeCube = 4096;
  const int64_t most = std::min({p.m, p.n, p.k}) >= kLargeCube ? kLargeCube : kLongSide;
  for (int64_t* side : {&p.m, &p.n, &p.k}) *side = std::min(*side, most);
  return p;
}

// Problems of one kind have the same kernels, or their twins.
int kindOf(const Problem& p) {
  const DataType input = p.input == DataType::f16 ? DataType::bf16 : p.input;
  const auto digits = [](auto... values) {
    int number = 0;
    ((number = number * 16 + static_cast<int>(values)), ...);
    return number;
  };
  return digits(input, p.precision, isSpecial(p) ? Layout::nn : p.layout, p.form, fp8ModeOf(p),
                p.operation);
}

}  // namespace

Neighbours::Neighbours(std::span<const KernelSpec> specs) : specs_(specs), twins_(specs.size()) {
  std::iota(twins_.begin(), twins_.end(), 0);
  std::unordered_map<std::string_view, size_t> seen;
  for (size_t index = 0; index < specs.size(); ++index) {
    std::swap(twins_[index], twins_[seen.emplace(specs[index].twinName, index).first->second]);
  }
}

Neighbours::Position Neighbours::positionOf(const Problem& given) {
  const Problem problem = isSpecial(given) ? saturated(given) : given;
  const auto octave = [](int64_t size) {
    return std::log2(std::max(1.0F, static_cast<float>(size)));
  };
  const auto when = [](bool condition, float distance) { return condition ? distance : 0; };
  // How far an operand is from being aligned matters little beside whether it is.
  return {
      octave(problem.m),
      octave(problem.n),
      octave(problem.k) * 0.6F,
      octave(problem.batch) * 0.7F,
      when(problem.alignA < kFullAlignment, 2),
      when(problem.alignB < kFullAlignment, 2),
      when(problem.alignC < kFullAlignment, 0.5F),
      when(sizeOf(problem.output) > sizeOf(problem.input), 0.2F) + when(problem.pointerArrays, 1),
      when(transposesA(problem.layout), 0.5F),
      when(transposesB(problem.layout), 0.5F),
      when(problem.readsC, 0.5F) + when(problem.epilogue != EpilogueKind::none, 0.25F)};
}

Plan Neighbours::inTypeOf(const Problem& problem, Plan plan) const {
  const auto kernel = static_cast<size_t>(plan.kernel);
  if (plan.hasKernel() && !specs_[kernel].takes(problem.input)) plan.kernel = twins_[kernel];
  return plan;
}

void Neighbours::add(const Problem& problem, const Plan& winner, float slowdown) {
  const Position position = positionOf(problem);
  auto& octaves = byKindAndOctaveOfM_[kindOf(problem)];
  const auto octave = static_cast<size_t>(position[0]);
  if (octave >= octaves.size()) octaves.resize(octave + 1);
  octaves[octave].push_back({position, winner, slowdown});
}

Neighbours::Testimony Neighbours::on(const Problem& problem) const {
  const auto kind = byKindAndOctaveOfM_.find(kindOf(problem));
  if (kind == byKindAndOctaveOfM_.end()) return {};
  const auto& octaves = kind->second;
  const Position here = positionOf(problem);

  // A row at the very limit still counts.
  const int reach = isSpecial(problem) ? kReachOfSpecial : kReach;
  const float beyond = std::nextafter(static_cast<float>(reach), INFINITY);
  std::array<std::pair<float, const Row*>, kWitnesses> nearest;
  nearest.fill({beyond, nullptr});
  // Outwards from the problem's own octave, so that the rows found so far rule out the far ones.
  for (int away = 0; away >= -reach; away = away < 0 ? -away : -away - 1) {
    const float start = std::floor(here[0]) + static_cast<float>(away);
    const auto octave = static_cast<size_t>(std::max(start, 0.0F));
    if (start < 0 || octave >= octaves.size() ||
        std::max(start - here[0], here[0] - start - 1) >= nearest.back().first) {
      continue;
    }
    for (const Row& row : octaves[octave]) {
      const auto apart = [&](size_t axis) { return std::abs(row.position[axis] - here[axis]); };
      float distance = apart(0) + apart(1) + apart(2) + apart(3);
      if (distance >= nearest.back().first) continue;
      for (size_t axis = 4; axis < here.size(); ++axis) distance += apart(axis);
      std::pair entry{distance, &row};
      for (auto& kept : nearest) {
        if (entry.first < kept.first) std::swap(entry, kept);
      }
    }
  }

  Testimony testimony;
  float worst = 0;
  size_t count = 0;
  for (const auto& [distance, row] : nearest) {
    if (row == nullptr) break;
    // All but the last axis, so that a plain row serves with any epilogue.
    if (!testimony.ofSameSizes && std::equal(here.begin(), here.end() - 1, row->position.begin())) {
      testimony.ofSameSizes = inTypeOf(problem, row->plan);
    }
    if (!isSpecial(problem) || count == 0 || distance <= nearest.front().first + kFarBehind) {
      worst = std::max(worst, row->slowdown);
    }
    count += row->slowdown > 0 ? 1 : 0;
  }
  // The worst, because a plan that was never timed does less well than a row's winner.
  if (count >= (isSpecial(problem) ? kWitnesses : kFewestWitnesses)) testimony.slowdown = worst;
  return testimony;
}

}  // namespace switchblas
