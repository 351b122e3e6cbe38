// kernels/tma brings A and B into shared memory, for any family that multiplies from there:
//
//   tensor_maps.hpp  the host describes the matrices to TMA, and launches
//   work_walk.cuh    a persistent block walks over its tiles
//   tile_dealer.cuh  in a long launch, one thread draws them as the block falls free
//   producer.cuh     one of its threads loads each step of k into a stage
//   ring.cuh         barriers hand the stages to their readers, and back
//
// This file says what a stage holds, which is all that the others know of a family's Config.
#pragma once

#include <algorithm>

#include "core/integer_math.hpp"
#include "core/kernel_spec.hpp"

namespace switchblas::tma {

constexpr int kLineBytes = 128;  // of a swizzled line, and so of k in one stage

constexpr int kSharedBytesPerSm = 228 << 10;
constexpr int kStripRowsOfC = kLineBytes / 2;

// How the tile of one operand lies in a stage: as strips of swizzled lines. A k-major tile is one
// strip with a line per row; otherwise each 128 bytes of rows make a strip with a line per k.
struct OperandTile {
  bool kMajor = true;
  int strips = 1;
  int lines = 0;
  int sharers = 1;  // blocks that each load a share of the lines, and multicast it

  constexpr int stripBytes() const { return lines * kLineBytes; }
  constexpr int bytes() const { return strips * stripBytes(); }
  constexpr int boxLines() const { return lines / sharers; }
  // Without the lines or strips that lie wholly past the matrix, of which `rowsLeft` remain.
  constexpr int bytesInside(int rowsLeft) const {
    const int rows = std::max(rowsLeft, 0);
    return kMajor ? std::min(rows, lines) * kLineBytes
                  : ceilDiv(std::min(rows, strips * lines), lines) * stripBytes();
  }
};

// One step of k for a block's m x n tile: A, then B.
struct StageLayout {
  DataType input = DataType::bf16;
  Layout layout = Layout::tn;
  int m = 0;
  int n = 0;
  Cluster cluster;  // blocks along m share B, and blocks along n share A
  // TMA takes up to twice as long over a box that it must fill with zeros. So rows past the edge of
  // A or B are not loaded, and hold stale bits, unless the readers need the zeros.
  bool zeroesOutside = false;

  constexpr int k() const { return kLineBytes / sizeOf(input); }
  constexpr OperandTile operandTile(bool kMajor, int rows, int sharers) const {
    return {kMajor, kMajor ? 1 : ceilDiv(rows, k()), kMajor ? rows : k(), sharers};
  }
  constexpr OperandTile a() const { return operandTile(transposesA(layout), m, cluster.n); }
  constexpr OperandTile b() const { return operandTile(!transposesB(layout), n, cluster.m); }
  constexpr int bytes() const { return a().bytes() + b().bytes(); }

  // After its last step of k, a tile may take stages for its 16-bit C, in whole boxes of columns.
  // Each 64 rows make a strip with a line per column.
  constexpr int columnsOfC(int boxColumns) const {
    return std::min(n, bytes() / (2 * m) / boxColumns * boxColumns);
  }
  constexpr int stepsOfC(int boxColumns) const { return ceilDiv(n, columnsOfC(boxColumns)); }
};

// Where byte `byte` of line `line` lies in a strip with the 128-byte swizzle.
constexpr unsigned swizzled(unsigned line, unsigned byte) {
  return line * kLineBytes + (byte ^ (line % 8 * 16));
}

// Where the 4-byte element (row, index) lies in strips of `lines` lines that run along the rows.
constexpr unsigned offsetInStrips(unsigned row, unsigned index, unsigned lines) {
  return row / 32 * lines * kLineBytes + swizzled(index, row % 32 * 4);
}

// Where the f32 element (row, k) lies in an operand's tile.
constexpr unsigned floatOffset(OperandTile tile, unsigned row, unsigned k) {
  return tile.kMajor ? swizzled(row, k * 4) : offsetInStrips(row, k, tile.lines);
}

}  // namespace switchblas::tma
