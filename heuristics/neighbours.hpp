// What the measured problems most like a new one say about it: how cuBLAS will compare, and for one
// of the very same sizes, the plan.
#pragma once

#include <array>
#include <map>
#include <span>
#include <vector>

#include "core/fp8_modes.hpp"
#include "core/kernel_spec.hpp"
#include "core/plan.hpp"

namespace switchblas {

// SYRK, TRSM, and complex, grouped, block-scaled and FP8-output calls. Their rows are few, and they
// win or lose by wide margins, so they are served only where rows around them have won.
constexpr bool isSpecial(const Problem& problem) {
  return !isGemm(problem.operation) || problem.form != Form::real ||
         fp8ModeOf(problem) != Fp8Mode::plain;
}

class Neighbours {
 public:
  struct Testimony {
    // Of a row that differs only in its 16-bit type, or in how far it is from being aligned.
    std::optional<Plan> ofSameSizes;
    // Our time over cuBLAS's to expect; 0 if too few rows are near.
    float slowdown = 0;
  };

  explicit Neighbours(std::span<const KernelSpec> specs);

  // `winner` indexes the catalogue, and `slowdown` is 0 if it is unknown. Of rows that are equally
  // near, the first that was added counts.
  void add(const Problem& problem, const Plan& winner, float slowdown);

  Testimony on(const Problem& problem) const;

 private:
  using Position = std::array<float, 11>;

  struct Row {
    Position position;
    Plan plan;
    float slowdown = 0;
  };

  static Position positionOf(const Problem& given);
  Plan inTypeOf(const Problem& problem, Plan plan) const;

  std::span<const KernelSpec> specs_;
  std::vector<int> twins_;  // for each kernel, the same in the other 16-bit type, or else itself
  std::map<int, std::vector<std::vector<Row>>> byKindAndOctaveOfM_;
};

}  // namespace switchblas
