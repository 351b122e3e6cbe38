// The n of each group, where a grouped problem is run. The problem itself knows only their mean.
// Each matrix of its batch is a group of its own, as an expert is.
#pragma once

#include <compare>

#include "core/problem.hpp"

namespace switchblas::harness {

// Empty for a problem of another form.
struct Spread {
  int64_t least = 0;
  int64_t most = 0;

  // Steps of the golden ratio spread groups evenly and out of order.
  constexpr int64_t columnsOf(int64_t group) const {
    const double share = static_cast<uint32_t>(group * 0x9E3779B9) * 0x1p-32;
    return most - static_cast<int64_t>(share * static_cast<double>(most - least + 1));
  }

  auto operator<=>(const Spread&) const = default;
};

// As ragged as the problem's mean allows.
constexpr Spread widestSpreadOf(const Problem& problem) {
  return problem.form == Form::grouped ? Spread{1, 2 * problem.n - 1} : Spread{};
}

// The problem whose operands have room for every group.
constexpr Problem roomFor(Problem problem, Spread spread) {
  if (problem.form == Form::grouped) problem.n = spread.most;
  return problem;
}

}  // namespace switchblas::harness
