#include "core/scratch_layout.hpp"

#include <algorithm>

#include "core/packed_operand.hpp"
#include "core/schedule.hpp"

namespace switchblas {
namespace {

constexpr int kCacheLineBytes = 128;

int64_t bytesOf(Extent extent, int64_t count, DataType type) {
  return scratchBytesFor(realProduct(extent.rows, extent.columns, count, sizeOf(type)));
}

int64_t copyBytes(Extent copy, const Problem& panel) {
  return bytesOf({repackedLd(copy.rows, panel.input), copy.columns}, panel.batch, panel.input);
}

int64_t alignedCopyBytes(Extent stored, int alignment, const Problem& panel,
                         const KernelSpec& spec) {
  const bool isAligned = alignment == kFullAlignment && !panel.pointerArrays;
  return spec.needsAlignment && !isAligned ? copyBytes(stored, panel) : 0;
}

int64_t packedBytes(int64_t lines, const Problem& panel, const KernelSpec& spec, const Plan& plan) {
  const int64_t ofLine = packedBytesPerLine(ceilDiv(panel.k, spec.tile.k), plan.splitK);
  return bytesOf({ofLine, lines}, panel.batch, DataType::i8);
}

ScratchLayout layoutFor(const Problem& panel, const KernelSpec& spec, const Plan& plan) {
  const bool hasPartials = plan.reduction == Reduction::twoPass;
  // The panels below a diagonal one have all their tiles.
  const int64_t slots = hasPartials ? tileCount(asWholeGemm(panel), spec) * plan.splitK : 0;
  ScratchLayout layout{
      .panelM = panel.m,
      .panelN = panel.n,
      .panelBatch = panel.batch,
      .partialBytes = bytesOf(slotExtent(panel, spec), slots, accumulatorOf(panel.input))};
  if (isPacked(spec.arithmetic)) {
    const Tile& tile = spec.tile;
    layout.copyBytesA = packedBytes(roundUp(panel.m, tile.m * spec.cluster.m), panel, spec, plan);
    layout.copyBytesB = packedBytes(roundUp(panel.n, tile.n * spec.cluster.n), panel, spec, plan);
  } else {
    layout.copyBytesA = alignedCopyBytes(storedA(panel), panel.alignA, panel, spec);
    layout.copyBytesB = spec.turnsB ? copyBytes({panel.k, panel.n}, panel)
                                    : alignedCopyBytes(storedB(panel), panel.alignB, panel, spec);
  }
  return layout;
}

int64_t halved(int64_t extent) { return roundUp(ceilDiv(extent, 2), kPanelGrain); }

// Halves the side of the panel that saves the most; false when nothing is left to cut.
bool shrink(Problem& panel, const ScratchLayout& layout, const Problem& whole) {
  const int64_t savingM = panel.m > kPanelGrain ? layout.copyBytesA : 0;
  const int64_t savingN = panel.n > kPanelGrain ? layout.copyBytesB : 0;
  if (panel.batch > 1 && layout.copyBytesA + layout.copyBytesB > 0) {
    panel.batch = ceilDiv(panel.batch, 2);
  } else if (panel.operation == Operation::lowerTiles && savingM + savingN > 0) {
    panel.m = panel.n = smallerSquare(panel.m, whole.m);
  } else if (savingM > savingN) {
    panel.m = halved(panel.m);
  } else if (savingN > 0) {
    panel.n = halved(panel.n);
  } else {
    return false;
  }
  return true;
}

}  // namespace

int64_t scratchBytesFor(double bytes) {
  constexpr double kHopeless = 0x1p58;
  return roundUp(static_cast<int64_t>(std::min(bytes, kHopeless)), kScratchAlignment);
}

int64_t smallerSquare(int64_t side, int64_t whole) {
  const int64_t count = ceilDiv(whole, side);
  return std::min(roundUp(ceilDiv(whole, count + ceilDiv(count, 4)), kPanelGrain),
                  roundUp(side, kPanelGrain) - kPanelGrain);
}

int64_t repackedLd(int64_t rows, DataType type) {
  const int size = sizeOf(type);
  const bool isShort = rows * size < kCacheLineBytes;
  return roundUp(rows, (isShort ? kFullAlignment : kCacheLineBytes) / size);
}

std::optional<ScratchLayout> layOutScratch(const Problem& problem, const KernelSpec& spec,
                                           const Plan& plan) {
  Problem panel = problem;
  for (;;) {
    const ScratchLayout layout = layoutFor(panel, spec, plan);
    if (layout.bytes() <= problem.scratchLimit) return layout;
    if (!shrink(panel, layout, problem)) return std::nullopt;
  }
}

}  // namespace switchblas
