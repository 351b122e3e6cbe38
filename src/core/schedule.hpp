// Numbers the work of a launch: which tile, and which part of k, each block takes. The host builds
// a Schedule and kernels read it. Here a tile is all that one cluster covers.
#pragma once

#include "core/integer_math.hpp"
#include "core/kernel_spec.hpp"
#include "core/plan.hpp"

namespace switchblas {

struct Work {
  int row = 0;  // of the tile's first element in D
  int column = 0;
  int batch = 0;
  int firstStep = 0;  // in steps of the kernel's tile.k
  int steps = 0;      // at least 1
  int slot = -1;      // where in scratch a slice's partial sums go; -1 for a whole tile
};

// Whether a persistent kernel with such tiles can leave out those above the diagonal. Smaller tiles
// serve calls too short to gain, which should not pay for the fold.
constexpr bool canFold(int tileRows, int tileColumns) {
  const int shorter = tileRows < tileColumns ? tileRows : tileColumns;
  const int longer = tileRows + tileColumns - shorter;
  return shorter >= 128 && (longer == shorter || (longer == 256 && shorter == 128));
}

// Makes a lower triangle of a rectangle half its width. Both consist of squares of one or two
// tiles. The rectangle's squares above the diagonal turn by half a circle, and become the corner
// that the triangle still lacks. The default changes nothing.
struct Fold {
  static constexpr int kAll = std::numeric_limits<int>::max();

  int withinSquare = kAll;  // the bits of a coordinate that differ among a square's tiles
  int extraRows = 0;        // an even count of squares needs one more row of them
  int turnedRow = 0;
  int turnedColumn = 0;
  // A tile of a square that lies outside D repeats its neighbour.
  int lastRow = kAll;
  int lastColumn = kAll;

  constexpr bool isUsed() const { return withinSquare != kAll; }

  constexpr Work operator()(Work work) const {
    const bool turns = ((work.row - extraRows) | withinSquare) < (work.column | withinSquare);
    const int row = turns ? turnedRow - work.row : work.row - extraRows;
    const int column = turns ? turnedColumn - work.column : work.column;
    work.row = row < lastRow ? row : lastRow;
    work.column = column < lastColumn ? column : lastColumn;
    return work;
  }
};

struct Schedule {
  int tileRows = 0;
  int tileColumns = 0;
  int tilesDown = 0;
  int fullBands = 0;
  Divisor tilesPerMatrix;
  Divisor tilesPerBand;
  Divisor bandWidth;
  Divisor lastBandWidth;
  Divisor slices;
  int steps = 0;
  int workCount = 0;  // tiles times slices
  int slotRows = 0;   // a slot is a column-major slotRows x slotColumns block
  int slotColumns = 0;
  Reduction reduction = Reduction::none;
  Fold fold;  // for the reader to apply, if its tiles canFold()

  // Tiles go across a band, then down. Every other band runs upwards, so that it starts on the
  // rows of A that are still in L2.
  constexpr Work tileAt(int tile) const {
    const int batch = tilesPerMatrix.divide(tile);
    const int inMatrix = tile - batch * tilesPerMatrix.value();
    const int band = tilesPerBand.divide(inMatrix);
    const int inBand = inMatrix - band * tilesPerBand.value();
    const Divisor width = band < fullBands ? bandWidth : lastBandWidth;
    const int down = width.divide(inBand);
    const int across = band * bandWidth.value() + inBand - down * width.value();
    return {.row = (band % 2 == 0 ? down : tilesDown - 1 - down) * tileRows,
            .column = across * tileColumns,
            .batch = batch,
            .steps = steps};
  }

  // The index of the item that comes `turn`-th if all tiles of a matrix take each slice together.
  // Neighbouring blocks then ask L2 for the same lines, and a wave reads less from DRAM.
  constexpr int sliceBySlice(int turn) const {
    const int layer = tilesPerMatrix.divide(turn);
    const int batch = slices.divide(layer);
    const int tile = turn - (layer - batch) * tilesPerMatrix.value();
    return (tile - batch) * slices.value() + layer;
  }

  constexpr Work at(int index) const {
    const int tile = slices.divide(index);
    Work work = tileAt(tile);
    if (reduction == Reduction::none) return work;
    const int slice = index - tile * slices.value();
    const int share = slices.divide(steps);
    const int longer = steps - share * slices.value();
    work.firstStep = slice * share + (slice < longer ? slice : longer);
    work.steps = share + (slice < longer ? 1 : 0);
    work.slot = index;
    return work;
  }
};

// Tiles over all batches, without those that a fold leaves out; capped just above kMaxIndex.
int64_t tileCount(const Problem& problem, const KernelSpec& spec);

// Tiles that the device works on at a time.
int tilesPerWave(const KernelSpec& spec, const DeviceInfo& device);

// The size of the block in scratch that takes one slice of one tile.
Extent slotExtent(const Problem& problem, const KernelSpec& spec);

// Small tiles are bound by L2, unless SMs that are near each other ask for the same lines together.
// That needs blocks to be placed in order, and so an idle GPU: beside an earlier kernel they land
// wherever an SM falls free. Says whether an unsplit launch is long enough to repay that wait.
bool waitsForIdleGpu(const Problem& problem, const KernelSpec& spec, const DeviceInfo& device);

constexpr bool hasSchedule(const KernelSpec& spec) { return !spec.universal; }

// For a plan that supports() accepts, of a kernel that hasSchedule().
Schedule makeSchedule(const Problem& problem, const KernelSpec& spec, const Plan& plan);

}  // namespace switchblas
