// How a complex, grouped or specially scaled call differs from the real Problem that gives its
// sizes.
#pragma once

#include <array>
#include <compare>
#include <string_view>

#include "core/problem.hpp"

namespace switchblas::harness {

// E4M3 with a scale for each 128 x 128 of A and each 128 of B; for each 128 of both; or with an
// E4M3 D and amax.
enum class Fp8Variant : uint8_t { none, squaresOfA, vectors, output };
constexpr std::array<std::string_view, 4> kFp8VariantTypes{"", "fp8_blk", "fp8_vec", "fp8_out"};

struct Variant {
  bool isComplex = false;  // the problem's types are those of the parts
  bool conjugatesA = false;
  bool conjugatesB = false;
  // If positive, each matrix of the batch is a group, with its n between this and the problem's.
  int64_t leastN = 0;
  Fp8Variant fp8 = Fp8Variant::none;

  constexpr bool isGrouped() const { return leastN > 0; }
  constexpr bool isPlain() const { return !isComplex && !isGrouped() && fp8 == Fp8Variant::none; }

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
