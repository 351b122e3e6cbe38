// Chooses a call's count of moduli, or leaves all of it to the FP64 kernel. That decides speed
// alone, since guard.hpp judges every element whatever the count. So a sample is enough.
#pragma once

#include "kernels/residues/guard.hpp"

namespace switchblas::residues {

struct SampledLine {
  int64_t batch = 0;
  int line = 0;
};

// One from each of kSampleSide stretches, at places that no period of the data is likely to share.
constexpr SampledLine sampledLine(const ResidueStep& step, int side, int square, int index) {
  const auto seed = static_cast<uint32_t>((side * kSampleSquares + square) * kSampleSide + index);
  const int64_t inStretch = (seed + 1) * 0x9E3779B9U >> 16;
  const int64_t place = (int64_t{index} << 16) + inStretch;
  return {step.whole.problem.batch * (2 * square + 1) / 2 / kSampleSquares,
          static_cast<int>(place * step.lines[side != 0].count / (kSampleSide << 16))};
}

constexpr int sampleAt(int square, int row, int column) {
  return (square * kSampleSide + column) * kSampleSide + row;
}

// Fractions are in fixed point, so that threads can gather them in any order.
struct Outlook {
  static constexpr uint32_t kOne = 1 << 19;

  // Of a scaled norm over the longest allowed, for each count.
  uint32_t leastFill[kCounts] = {kOne, kOne, kOne};
  // Of the guard's T over the product of the norms.
  uint32_t leastOverlap = kOne;
  uint32_t sumOfOverlaps = 0;
  uint32_t samples = 0;
  uint32_t unusableLines = 0;

  constexpr void addLine(const LineNote& note, const System& system) {
    if (!note.isUsable()) ++unusableLines;
    if (note.norm <= 0) return;
    for (int i = 0; i < kCounts; ++i) {
      const double longest = system.bases[i].longestNorm;
      const double norm = note.norm * powerOfTwo(exponentFor(note, longest));
      lower(leastFill[i], fixed(norm, longest));
    }
  }

  template <int kParts>
  constexpr void addSample(const ResidueStep& step, int sample) {
    const int square = sample / (kSampleSide * kSampleSide);
    const SampledLine row = sampledLine(step, 0, square, sample % kSampleSide);
    const SampledLine column = sampledLine(step, 1, square, sample / kSampleSide % kSampleSide);
    const LineNote a = step.noteOn(0, row.batch, row.line);
    const LineNote b = step.noteOn(1, column.batch, column.line);
    if (a.norm <= 0 || b.norm <= 0) return;
    int32_t sums[kParts] = {};
    for (int part = 0; part < kParts; ++part) {
      sums[part] = step.at<int32_t>(step.offsets.samples)[part * kSamples + sample];
    }
    const double norms = a.norm * powerOfTwo(exponentFor(a, step.normOfBytes)) * b.norm *
                         powerOfTwo(exponentFor(b, step.normOfBytes));
    const uint32_t overlap = fixed(leastBound(sums, a.hasImaginary || b.hasImaginary), norms);
    lower(leastOverlap, overlap);
    sumOfOverlaps += overlap;
    ++samples;
  }

  // One refused element costs the FP64 kernel a tile. So a count must serve the whole sample with
  // room to spare, and 0 is quicker if none does.
  constexpr int moduliFor(const ResidueStep& step, const System& system) const {
    constexpr double kMostSpoiled = 0.15;  // of the tiles
    constexpr double kWidestMargin = 3;
    const int parts = partsOf(step.whole.problem);
    const double spoiled = 2.0 * unusableLines * kFallbackSide / parts;
    if (spoiled > kMostSpoiled * static_cast<double>(step.notes)) return 0;
    if (samples == 0) return mostModuli(parts);
    if (leastOverlap == 0) return 0;
    // The worst element lies about as far below the sample's worst, as that lies below the mean.
    const double spread = static_cast<double>(sumOfOverlaps) / samples / leastOverlap;
    const double overlap = leastOverlap / (spread < kWidestMargin ? spread : kWidestMargin) / kOne;
    for (int i = 0; i < kCounts; ++i) {
      const double norm = system.bases[i].longestNorm * leastFill[i] / kOne;
      const double allowed = step.tolerance * kUnitRoundoff * overlap * norm;
      if (allowed * allowed >= 2) return fewestModuli(parts) + i;
    }
    return 0;
  }

 private:
  static constexpr uint32_t fixed(double part, double whole) {
    return static_cast<uint32_t>(static_cast<float>(part) / static_cast<float>(whole) * kOne);
  }
  static constexpr void lower(uint32_t& least, uint32_t value) {
    if (value < least) least = value;
  }
};

}  // namespace switchblas::residues
