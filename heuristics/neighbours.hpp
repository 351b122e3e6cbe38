// Finds the measured problems most like a new one. Their winners get a bonus in the plan search,
// which makes up for what the cost model misses in that corner of the shape space.
#pragma once

#include <array>
#include <span>
#include <vector>

#include "core/kernel_spec.hpp"
#include "core/plan.hpp"

namespace switchblas {

struct Vote {
  Plan plan;
  double bonus = 0;  // the share taken off predicted times; 0 if the vote is not cast
  float slowdown =
      1;  // its time over cuBLAS's there; 1 if that is unknown, or too far away to tell
};

// Nearest first.
using Votes = std::array<Vote, 4>;

// Our time over cuBLAS's to expect among these neighbours. No single one of them can decide it.
float expectedSlowdown(Votes votes);

class Neighbours {
 public:
  explicit Neighbours(std::span<const KernelSpec> specs);

  // `winner` indexes the catalogue. A bf16 result counts for f16 too, and the reverse.
  void add(const Problem& problem, const Plan& winner, float slowdown = 1);

  Votes votesFor(const Problem& problem) const;

 private:
  using Position = std::array<float, 8>;

  // The problems of one input type, precision and layout, which have the same kernels.
  struct Group {
    std::vector<std::vector<std::pair<Position, size_t>>> byOctaveOfM;  // with an index of winners
    std::vector<Vote> winners;
  };

  static Position positionOf(const Problem& problem);

  std::span<const KernelSpec> specs_;
  std::vector<int> twins_;  // for each kernel, the same in the other 16-bit type, or -1
  std::vector<Group> groups_;
};

}  // namespace switchblas
