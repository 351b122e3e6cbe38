// How the cp.async families (simt, mma) cut up a block's work, and where the elements of A and B
// lie in shared memory. Plain C++, so that tests can check it without a GPU.
#pragma once

#include <algorithm>

#include "core/integer_math.hpp"
#include "core/kernel_spec.hpp"

namespace switchblas {

constexpr int kBankRowBytes = 128;

// A place in an operand as global memory holds it: `along` a contiguous line, and which line.
struct Spot {
  int along = 0;
  int line = 0;
};

// One step of k of one operand. Its sides are powers of two.
struct StagedTile {
  int elementBytes = 0;
  bool kMajor = false;  // k runs along the lines
  Spot size;
  int copyBytes = 16;
  int threadsPerLine = 0;
  Spot strideBytes;
  // If not 0, each `swizzleSpan` bytes permute the units of their bank rows in another way.
  int swizzleUnit = 0;
  int swizzleSpan = 0;
};

// `side` counts along m for A, and along n for B.
constexpr Spot spotOf(bool kMajor, int side, int k) {
  return kMajor ? Spot{k, side} : Spot{side, k};
}

constexpr int bytesOf(StagedTile tile) {
  return std::max(tile.size.along * tile.strideBytes.along, tile.size.line * tile.strideBytes.line);
}

constexpr uint32_t offsetOf(StagedTile tile, Spot spot) {
  const uint32_t plain = spot.along * tile.strideBytes.along + spot.line * tile.strideBytes.line;
  if (tile.swizzleUnit == 0) return plain;
  return plain ^ (plain / tile.swizzleSpan * tile.swizzleUnit % kBankRowBytes);
}

// The address of the element `delta` past the one at `address`. The two spots must have no bits in
// common, and a swizzled tile must start on a bank row. A constant delta costs at most one xor.
constexpr uint32_t movedBy(StagedTile tile, uint32_t address, Spot delta) {
  const uint32_t swizzled = tile.swizzleUnit == 0 ? 0 : kBankRowBytes - tile.swizzleUnit;
  const uint32_t offset = offsetOf(tile, delta);
  return (address ^ (offset & swizzled)) + (offset & ~swizzled);
}

// A thread's copies start at spotOfThread() + spotOfCopy(). Spare threads get a line past the tile.
constexpr Spot spotOfThread(StagedTile tile, unsigned thread) {
  return {static_cast<int>(thread % tile.threadsPerLine) * (tile.copyBytes / tile.elementBytes),
          static_cast<int>(thread / tile.threadsPerLine)};
}

constexpr int passesPerLine(StagedTile tile) {
  return tile.size.along * tile.elementBytes / (tile.threadsPerLine * tile.copyBytes);
}

constexpr int copiesPerThread(StagedTile tile, int threads) {
  return passesPerLine(tile) * ceilDiv(tile.size.line, threads / tile.threadsPerLine);
}

constexpr Spot spotOfCopy(StagedTile tile, int threads, unsigned copy) {
  const int passes = passesPerLine(tile);
  return {static_cast<int>(copy % passes) * (tile.size.along / passes),
          static_cast<int>(copy / passes) * (threads / tile.threadsPerLine)};
}

// The part of a Config that both families have.
struct Blocking {
  Tile tile;
  Tile warps;  // how many share each side of the tile
  int stages = 2;
  int blocksPerSm = 1;
  // Spreads copies among the multiplications, which suits tiles bound by arithmetic. Otherwise a
  // stage is refilled as soon as it is free, which keeps one more in flight.
  bool interleaved = false;

  constexpr int threads() const { return 32 * warps.m * warps.n * warps.k; }
  constexpr Tile warpTile() const { return {tile.m / warps.m, tile.n / warps.n, tile.k / warps.k}; }

  // Of a thread's share of the SM's registers, beside one for each of its accumulators.
  constexpr int spareRegisters() const {
    return std::min(255, (64 << 10) / (threads() * blocksPerSm)) - warpTile().m * warpTile().n / 32;
  }
  // Chunks of an unaligned operand that pass through those registers at a time.
  constexpr int shiftsInFlight() const {
    return spareRegisters() >= 128 ? 4 : spareRegisters() >= 72 ? 2 : 1;
  }
};

constexpr Tile cornerOfWarp(Blocking blocking, unsigned warp) {
  const Tile warps = blocking.warps;
  const Tile size = blocking.warpTile();
  return {static_cast<int>(warp % warps.m) * size.m,
          static_cast<int>(warp / warps.m % warps.n) * size.n,
          static_cast<int>(warp / (warps.m * warps.n) % warps.k) * size.k};
}

// Adds what follows from the blocking to a family's part of a spec, whose order of sums is that of
// one warp. The name ends in the warps along m, n and k. addStagedGemm() adds what only the kernel
// knows.
inline KernelSpec describeStaged(KernelSpec spec, Blocking blocking) {
  const Tile warps = blocking.warps;
  spec.tile = blocking.tile;
  spec.stages = blocking.stages;
  spec.threads = blocking.threads();
  spec.blocksPerSm = blocking.blocksPerSm;
  if (warps.k > 1) spec.sumOrder = SumOrder::ofItsOwn;
  spec.splitsK = spec.reducesInCluster = true;
  return named(spec, "w" + std::to_string(warps.m) + "x" + std::to_string(warps.n) + "x" +
                         std::to_string(warps.k));
}

}  // namespace switchblas
