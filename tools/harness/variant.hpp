// How a complex or a grouped call differs from the real Problem that gives its sizes.
#pragma once

#include <compare>

#include "core/problem.hpp"

namespace switchblas::harness {

struct Variant {
  bool isComplex = false;  // the problem's types are those of the parts
  bool conjugatesA = false;
  bool conjugatesB = false;
  // If positive, each matrix of the batch is a group, with its n between this and the problem's.
  int64_t leastN = 0;

  constexpr bool isGrouped() const { return leastN > 0; }
  constexpr bool isPlain() const { return !isComplex && !isGrouped(); }

  auto operator<=>(const Variant&) const = default;
};

// The n of one matrix of the batch. Steps of the golden ratio spread groups evenly and out of
// order.
constexpr int64_t columnsOf(const Problem& problem, const Variant& variant, int64_t matrix) {
  if (!variant.isGrouped()) return problem.n;
  const double share = static_cast<uint32_t>(matrix * 0x9E3779B9) * 0x1p-32;
  const auto choices = static_cast<double>(problem.n - variant.leastN + 1);
  return problem.n - static_cast<int64_t>(share * choices);
}

}  // namespace switchblas::harness
