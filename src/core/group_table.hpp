// The work of a grouped launch. Each matrix is cut along n into strips of about equal width, and
// each strip along m into tiles. The host numbers them; the set-up kernel lists them.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "core/integer_math.hpp"
#include "core/operands.hpp"

namespace switchblas::grouped {

constexpr int kTileRows = 256;
constexpr int kMaxWidth = 256;
constexpr int kBandStrips = 8;  // that run side by side, so that they share A in L2
constexpr int kMaxGroups = 128;
// What the set-up kernel leaves in scratch memory for each strip and each tile.
constexpr int kStripBytes = 640;
constexpr int kTileBytes = 16;

// Instructions come in multiples of this width. A transposed B is loaded in lines of 64 columns.
constexpr int widthGrainOf(Layout layout) { return transposesB(layout) ? 64 : 16; }

// In an Entry the addresses are those of pointer arrays.
struct Product {
  const void* a;
  const void* b;
  const void* c;
  int m, n, k;
  int lda, ldb, ldc;
  float alpha, beta;
};

// A group as a kernel parameter.
struct Entry {
  Product product;
  int firstStrip;
  int firstTile;

  constexpr int width(Layout layout) const {
    return roundUp(ceilDiv(product.n, ceilDiv(product.n, kMaxWidth)), widthGrainOf(layout));
  }
  constexpr int stripsPerMatrix(Layout layout) const { return ceilDiv(product.n, width(layout)); }
  constexpr int tilesPerStrip() const { return ceilDiv(product.m, kTileRows); }
};

struct StripPlace {
  int entry;
  int matrix;  // in its group
  int column;
  int columns;
  int firstTile;
  int tileStride;  // from one of its tiles to the one below
};

// The groups of one launch, which share their layout.
struct GroupTable {
  Layout layout = Layout::nn;
  int count = 0;
  int strips = 0;
  int tiles = 0;
  std::array<Entry, kMaxGroups> entries;

  constexpr int64_t scratchBytes() const {
    return int64_t{strips} * kStripBytes + int64_t{tiles} * kTileBytes;
  }

  // A matrix's tiles go across a band of strips, then down.
  constexpr StripPlace placeOf(int strip) const {
    int index = 0;
    for (int step = kMaxGroups / 2; step > 0; step /= 2) {
      if (index + step < count && entries[index + step].firstStrip <= strip) index += step;
    }
    const Entry& entry = entries[index];
    const int perMatrix = entry.stripsPerMatrix(layout);
    const int inGroup = strip - entry.firstStrip;
    const int inMatrix = inGroup % perMatrix;
    const int inBand = inMatrix % kBandStrips;
    const int column = inMatrix * entry.width(layout);
    return {.entry = index,
            .matrix = inGroup / perMatrix,
            .column = column,
            .columns = std::min(entry.width(layout), entry.product.n - column),
            .firstTile = entry.firstTile + (inGroup - inBand) * entry.tilesPerStrip() + inBand,
            .tileStride = std::min(int{kBandStrips}, perMatrix - (inMatrix - inBand))};
  }
};

// The tiles of one cluster. Groups are sorted by cost and dealt out back and forth, which evens out
// the clusters' totals. Half of the clusters start from the far end, so that narrow tiles, which
// wait for memory, run beside wide ones, which wait for the tensor cores.
struct Share {
  int tiles;
  int clusters;
  int cluster;

  constexpr int seat(int wave) const { return wave % 2 == 0 ? cluster : clusters - 1 - cluster; }
  constexpr int turns() const {
    const int waves = tiles / clusters;
    return waves + (waves * clusters + seat(waves) < tiles ? 1 : 0);
  }
  constexpr int tileAt(int turn) const {
    const int wave = 2 * cluster < clusters ? turn : turns() - 1 - turn;
    return wave * clusters + seat(wave);
  }
};

// Whether TMA could read the inputs at aligned addresses, all numbers fit their 32 bits, and the
// lists fit the scratch limit.
bool fitsTables(std::span<const Group> groups, int64_t scratchLimit = kDefaultScratchLimit);

// Enough for any of their tables. The groups must fit.
int64_t scratchBytesOf(std::span<const Group> groups);

// One for each launch. The groups must fit.
std::vector<GroupTable> tablesOf(std::span<const Group> groups);

}  // namespace switchblas::grouped
