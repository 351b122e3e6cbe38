// All that a summary shows. It has a fixed size and no pointer, so it can lie in a mapped file that
// another process reads. A row is in use once it has calls, so a process may be killed at any time.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "heuristics/scratch_advice.hpp"
#include "runtime/outcome.hpp"

namespace switchblas {

// Longer text is cut short.
template <size_t kCapacity>
class FixedText {
 public:
  FixedText() = default;
  explicit FixedText(std::string_view text) { text.copy(letters_.data(), kCapacity); }

  std::string_view view() const { return {letters_.begin(), std::ranges::find(letters_, '\0')}; }

 private:
  std::array<char, kCapacity> letters_{};
};

struct Tally {
  uint64_t calls = 0;
  double flops = 0;
};

struct Tallies {
  // Reasons past this many still count in the totals.
  static constexpr size_t kMaxReasons = 64;
  static constexpr size_t kShapesShown = 10;

  using Label = FixedText<200>;
  struct Reason {
    Fate fate = Fate::served;
    Label text;
    Tally tally;
  };
  struct TopShape {
    Problem problem;
    Label kernel;  // or its fate, if it had none
    Tally tally;
  };

  std::array<Tally, kFateCount> fates;
  Tally byUserTable;
  ScratchForecast ofLargeFp64;
  std::array<Reason, kMaxReasons> reasons;       // in no order
  std::array<TopShape, kShapesShown> topShapes;  // in no order

  const Tally& of(Fate fate) const { return fates.at(static_cast<size_t>(fate)); }

  Tally total() const {
    Tally sum;
    for (const Tally& tally : fates) sum = {sum.calls + tally.calls, sum.flops + tally.flops};
    return sum;
  }
};

}  // namespace switchblas
