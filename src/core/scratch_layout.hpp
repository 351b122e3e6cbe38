// How a plan uses scratch memory: aligned or packed copies of A and B, then the partial sums of
// split-K. A problem whose copies would pass the limit is run in panels, each a problem of its own.
#pragma once

#include <optional>

#include "core/kernel_spec.hpp"
#include "core/plan.hpp"

namespace switchblas {

constexpr int kScratchAlignment = 256;
// Passes count their pieces of a copy in 31 bits.
constexpr int64_t kLargestScratchLimit = int64_t{16} << 30;

// Panels start on multiples of this, which keeps the alignment of operands read in place.
constexpr int64_t kPanelGrain = 256;

struct ScratchLayout {
  int64_t panelM = 0;
  int64_t panelN = 0;
  int64_t panelBatch = 0;
  int64_t copyBytesA = 0;  // 0 if A is read in place
  int64_t copyBytesB = 0;
  int64_t partialBytes = 0;

  int64_t bytes() const { return copyBytesA + copyBytesB + partialBytes; }
};

// What an array takes of scratch. A hopeless size is capped, so that several still add up.
int64_t scratchBytesFor(double bytes);

// The next side to try for square panels of a triangle; 0 after kPanelGrain. They stay even, and
// shrink slowly, since each more of them reads the operands again.
int64_t smallerSquare(int64_t side, int64_t whole);

// The leading dimension of an aligned copy.
int64_t repackedLd(int64_t rows, DataType type);

// Empty if even the smallest panel needs more than the problem's scratch limit.
std::optional<ScratchLayout> layOutScratch(const Problem& problem, const KernelSpec& spec,
                                           const Plan& plan);

}  // namespace switchblas
