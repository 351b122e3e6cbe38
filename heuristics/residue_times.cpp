#include "heuristics/residue_times.hpp"

#include <algorithm>

#include "core/integer_math.hpp"
#include "heuristics/cost_model.hpp"

namespace switchblas::residues {
namespace {

// The data decide, so this takes the middle count.
int usualModuli(int parts) { return fewestModuli(parts) + 1; }

double bytesOfResult(int parts) { return realProduct(parts, usualModuli(parts) + 4); }

int64_t tilesOf(int64_t rows, int64_t columns, int side, bool isTriangle) {
  const int64_t down = ceilDiv(rows, side);
  return isTriangle ? down * (down + 1) / 2 : down * ceilDiv(columns, side);
}

double timeToMultiply(const Panel& panel, int parts, const DeviceInfo& device) {
  // Of one cluster's tile. They are fitted to whole calls on an H200 at its power limit.
  constexpr double kStep = 0.76;
  constexpr double kStore = 3.6;
  const int64_t items =
      tilesOf(panel.sides[0].count, panel.sides[1].count, kTileSide, panel.isTriangle) *
      panel.slabOf(planesOf(usualModuli(parts), parts), 0);
  const double tile = kStep * panel.steps() + (panel.firstK > 0 ? 1.5 : 1) * kStore;
  return passMicroseconds(0, device) +
         realProduct(ceilDiv(items, std::max(1, device.smCount / 2)), tile);
}

// The FP64 kernel does not split k. Where its tiles leave the GPU idle, refused data would run far
// slower than under another plan, and so its time counts as if they were refused.
double timeToFallBack(const Problem& p, const DeviceInfo& device) {
  constexpr double kLeastFill = 0.8;
  constexpr double kTileOverOneOfK = 0.075;
  const int parts = partsOf(p);
  const int64_t tiles =
      tilesOf(parts * p.m, parts * p.n, kFallbackSide, p.operation == Operation::lowerTiles) *
      p.batch;
  const int64_t waves = ceilDiv(tiles, device.smCount);
  const bool fills = static_cast<double>(tiles) >= realProduct(kLeastFill, waves, device.smCount);
  return passMicroseconds(0, device) + (fills ? 0 : realProduct(waves, p.k, kTileOverOneOfK));
}

}  // namespace

double microsecondsOf(const ResidueStep& step, const DeviceInfo& device) {
  constexpr double kSmallKernelsOfSurvey = 15;
  const Problem& p = step.whole.problem;
  const Panel& panel = step.panel;
  const auto& [rows, columns] = panel.sides;
  const int parts = partsOf(p);
  const int elementBytes = parts * sizeOf(p.input);
  switch (step.stage) {
    case Stage::survey:
      return kSmallKernelsOfSurvey +
             passMicroseconds(realProduct(step.notes, p.k, elementBytes), device);
    case Stage::convert:
      return passMicroseconds(
          realProduct(
              (rows.isConverted ? 0 : rows.count) + (columns.isConverted ? 0 : columns.count),
              panel.depth, panel.batches, elementBytes + planesOf(usualModuli(parts), parts)),
          device);
    case Stage::multiply:
      return timeToMultiply(panel, parts, device);
    case Stage::rebuild:
      return passMicroseconds(
          realProduct(panel.isTriangle ? 0.5 : 1, rows.count, columns.count, panel.batches,
                      bytesOfResult(parts) + (p.readsC ? 2 : 1) * elementBytes),
          device);
    case Stage::fallBack:
      return timeToFallBack(p, device);
  }
  return 0;
}

}  // namespace switchblas::residues
