// Where the mma family keeps its tiles in shared memory, and which part of them each lane reads.
// Plain C++, so that tests can check it without a GPU.
//
// A fragment covers 16 rows of A, or 16 columns of B: two strips of 8. Along k it has groups of
// four words, where a word is 4 bytes or one double. Lane 4 g + t holds word t of line g, for every
// strip and group.
#pragma once

#include "kernels/parts/accumulator_layout.hpp"
#include "kernels/parts/staging.hpp"

namespace switchblas::mma {

constexpr int kStrip = 8;
constexpr int kFragmentSide = 2 * kStrip;

constexpr int elementsPerWord(int elementBytes) { return std::max(1, 4 / elementBytes); }
constexpr int depthOfGroup(int elementBytes) { return 4 * elementsPerWord(elementBytes); }

// ldmatrix moves words, and can transpose 16-bit elements. Everything else is read lane by lane.
constexpr bool loadsMatrices(bool kMajor, int elementBytes) {
  return kMajor ? elementBytes <= 4 : elementBytes == 2;
}

// A tile keeps the major order that it has in global memory. Either way one wavefront reads a
// short piece of several lines, and the swizzle gives each piece its own banks.
constexpr StagedTile stagedTile(int elementBytes, bool kMajor, int side, int k) {
  const Spot size = spotOf(kMajor, side, k);
  const int lineBytes = size.along * elementBytes;
  const bool byLane = !loadsMatrices(kMajor, elementBytes);
  const int linesApart = byLane ? elementsPerWord(elementBytes) : 1;
  return {.elementBytes = elementBytes,
          .kMajor = kMajor,
          .size = size,
          .threadsPerLine = lineBytes / 16,
          .strideBytes = {elementBytes, lineBytes},
          .swizzleUnit = byLane ? 32 : 16,
          .swizzleSpan = std::max(kBankRowBytes, lineBytes * linesApart)};
}

// One of the four matrices of an ldmatrix. Their order is that in which mma wants its registers.
struct Quarter {
  int strip = 0;
  int group = 0;
};

constexpr Quarter quarterOf(bool isA, int matrix) {
  return isA ? Quarter{matrix % 2, matrix / 2} : Quarter{matrix / 2, matrix % 2};
}

// The element whose address a lane gives for the fragment that starts at `side` and `k`.
constexpr Spot spotOfLane(StagedTile tile, bool isA, int side, int k, int lane) {
  if (!loadsMatrices(tile.kMajor, tile.elementBytes)) {
    return spotOf(tile.kMajor, side + lane / 4, k + lane % 4 * elementsPerWord(tile.elementBytes));
  }
  const Quarter quarter = quarterOf(isA, lane / 8);
  const Spot corner = spotOf(tile.kMajor, side + quarter.strip * kStrip,
                             k + quarter.group * depthOfGroup(tile.elementBytes));
  return {corner.along, corner.line + lane % 8};
}

// Where accumulator `i` of a lane lies in the 16 x 8 block of one mma.
constexpr Tile placeInBlock(unsigned lane, int i) {
  const AccumulatorLayout layout{lane};
  return {static_cast<int>(layout.firstRowInWarp()) + AccumulatorLayout::rowOffset(i),
          static_cast<int>(layout.column(i)), 0};
}

}  // namespace switchblas::mma
