#include "core/schedule.hpp"

#include <algorithm>

namespace switchblas {
namespace {

// Slots are read and written four rows at a time.
constexpr int kSlotRowMultiple = 4;

int tileRowsOf(const KernelSpec& spec) { return spec.tile.m * spec.cluster.m; }
int tileColumnsOf(const KernelSpec& spec) { return spec.tile.n * spec.cluster.n; }

int64_t cappedProduct(int64_t left, int64_t right) {
  constexpr int64_t kCap = kMaxIndex + 1;
  return std::min(std::min(left, kCap) * std::min(right, kCap), kCap);
}

// The tiles of one matrix that a schedule numbers.
struct TileGrid {
  int64_t down = 0;
  int64_t across = 0;
  Fold fold;
};

TileGrid tileGridOf(const Problem& problem, const KernelSpec& spec) {
  const int rows = tileRowsOf(spec);
  const int columns = tileColumnsOf(spec);
  const TileGrid whole{ceilDiv(problem.m, rows), ceilDiv(problem.n, columns)};
  if (problem.operation != Operation::lowerTiles || !spec.persistent || !canFold(rows, columns) ||
      problem.m > kMaxIndex) {
    return whole;
  }
  const int side = std::max(rows, columns);
  const auto squares = static_cast<int>(ceilDiv(problem.m, side));
  const int extraRows = squares % 2 == 0 ? side : 0;
  const int length = squares * side;
  const TileGrid half{(length + extraRows) / rows,
                      ceilDiv(squares, 2) * side / columns,
                      {.withinSquare = rows == columns ? 0 : side - 1,
                       .extraRows = extraRows,
                       .turnedRow = length - rows,
                       .turnedColumn = length + side - extraRows - columns,
                       .lastRow = static_cast<int>(whole.down - 1) * rows,
                       .lastColumn = static_cast<int>(whole.across - 1) * columns}};
  // Both copies of a repeated tile would update C.
  const bool repeats = whole.down * rows != whole.across * columns;
  const bool gains = half.down * half.across < whole.down * whole.across;
  return gains && !(repeats && problem.readsC) ? half : whole;
}

}  // namespace

int64_t tileCount(const Problem& problem, const KernelSpec& spec) {
  const TileGrid grid = tileGridOf(problem, spec);
  return cappedProduct(cappedProduct(grid.down, grid.across), problem.batch);
}

int tilesPerWave(const KernelSpec& spec, const DeviceInfo& device) {
  // A cluster must fit within one group of SMs. The groups' sizes are even, but no more regular.
  const int usableSms = spec.cluster.size() > 2 ? device.smCount * 10 / 11 : device.smCount;
  return std::max(1, usableSms / spec.cluster.size() * residentBlocks(spec, device));
}

Extent slotExtent(const Problem& problem, const KernelSpec& spec) {
  return {roundUp(std::min<int64_t>(problem.m, tileRowsOf(spec)), kSlotRowMultiple),
          std::min<int64_t>(problem.n, tileColumnsOf(spec))};
}

bool waitsForIdleGpu(const Problem& problem, const KernelSpec& spec, const DeviceInfo& device) {
  constexpr int kLargestTile = 128 * 96;
  constexpr int kFewestSteps = 48;
  const Tile& tile = spec.tile;
  return spec.persistent && spec.cluster.size() == 1 && spec.blocksPerSm == 1 &&
         spec.arithmetic != Arithmetic::splitBf16 && !isPacked(spec.arithmetic) &&
         tile.m * tile.n <= kLargestTile && problem.k >= int64_t{kFewestSteps} * tile.k &&
         problem.m > tile.m && problem.n > tile.n &&
         4 * tileCount(problem, spec) > int64_t{3} * device.smCount;
}

Schedule makeSchedule(const Problem& problem, const KernelSpec& spec, const Plan& plan) {
  const TileGrid grid = tileGridOf(problem, spec);
  const auto down = static_cast<int>(grid.down);
  const auto across = static_cast<int>(grid.across);
  const int band = std::min(plan.band, across);
  const int tiles = down * across * static_cast<int>(problem.batch);
  const Extent slot = slotExtent(problem, spec);
  return {.tileRows = tileRowsOf(spec),
          .tileColumns = tileColumnsOf(spec),
          .tilesDown = down,
          .fullBands = across / band,
          .tilesPerMatrix = Divisor(down * across),
          .tilesPerBand = Divisor(down * band),
          .bandWidth = Divisor(band),
          .lastBandWidth = Divisor(std::max(1, across % band)),
          .slices = Divisor(plan.splitK),
          .steps = static_cast<int>(ceilDiv(problem.k, spec.tile.k)),
          .workCount = tiles * plan.splitK,
          .slotRows = static_cast<int>(slot.rows),
          .slotColumns = static_cast<int>(slot.columns),
          .reduction = plan.reduction,
          .fold = grid.fold};
}

}  // namespace switchblas
