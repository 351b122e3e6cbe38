// Rebuilds a panel's elements from their residues. It stores those that the guard keeps, and marks
// the others for fallback.cuh, with their C untouched.
#pragma once

#include "kernels/residues/line_reader.cuh"
#include "kernels/residues/result.cuh"

namespace switchblas::residues {

constexpr int kRowsToRebuild = kPassThreads / kWarpSize * kPatchRows;

// A warp takes a patch. The grid is rows by columns by matrices.
template <int kParts>
__global__ void __launch_bounds__(kPassThreads, kParts == 1 ? 3 : 2)
    rebuildElements(const __grid_constant__ ResidueStep step) {
  const Panel& panel = step.panel;
  const PanelSide& rows = panel.sides[0];
  const PanelSide& columns = panel.sides[1];
  const int3 block = blockPlace();
  const auto thread = static_cast<int>(threadIdx.x);
  const int lane = thread % kWarpSize;
  const int top = block.x * kRowsToRebuild + thread / kWarpSize * kPatchRows;
  const int left = block.y * kPatchColumns;
  const int batch = panel.firstBatch + block.z;
  ptx::awaitPriorKernels();
  if (top >= rows.count || !panel.wants(top, left)) return;
  const int moduli = step.verdict().moduli;
  if (moduli == 0) return;
  const Basis& basis = basisFor<kParts>(moduli);

  const PatchGrid patches = panel.patches();
  const int64_t quad = patches.at(block.z, top, left) * kPatchQuads + lane;
  const int64_t quadsOfPlane = patches.at(panel.slabOf(1, 0), 0, 0) * kPatchQuads;
  uint32_t words[mostModuli(kParts)][kParts];
  const uint32_t* source = step.at<uint32_t>(step.offsets.products) + quad;
#pragma unroll
  for (int plane = 0; plane < mostModuli(kParts) * kParts; ++plane, source += quadsOfPlane) {
    const int index = plane / kParts;
    words[index][plane % kParts] =
        index < fewestModuli(kParts) || index < moduli ? __ldcs(source) : 0;
  }
  int32_t bounds[kQuad][kParts];
#pragma unroll
  for (int plane = 0; plane < kParts; ++plane) {
    const int4 sums = __ldcs(step.at<int4>(step.offsets.bounds) + plane * quadsOfPlane + quad);
    bounds[0][plane] = sums.x;
    bounds[1][plane] = sums.y;
    bounds[2][plane] = sums.z;
    bounds[3][plane] = sums.w;
  }

  Rebuilt rebuilt[kQuad][kParts];
#pragma unroll
  for (int index = 0; index < mostModuli(kParts); ++index) {
    if (index >= fewestModuli(kParts) && index >= moduli) break;
#pragma unroll
    for (int i = 0; i < kQuad; ++i) {
      uint32_t coefficients[kParts];
#pragma unroll
      for (int plane = 0; plane < kParts; ++plane) {
        coefficients[plane] = __byte_perm(words[index][plane], 0, 0x4440 + i);
      }
      addCoefficients(coefficients, systemOf<kParts>().moduli[index], basis.weights[index],
                      rebuilt[i]);
    }
  }

  const auto rowOf = [&](int i) { return rows.first + top + rowInPatch(lane, i); };
  const auto columnOf = [&](int i) { return columns.first + left + columnInPatch(lane, i); };
  const auto lineAt = [&](int side, int line) {
    return ScaledLine(step.noteOn(side, batch, min(line, step.lines[side].count - 1)), basis,
                      step.normOfBytes);
  };
  const ScaledLine ofA[] = {lineAt(0, rowOf(0)), lineAt(0, rowOf(2))};
  const ScaledLine ofB[] = {lineAt(1, columnOf(0)), lineAt(1, columnOf(1))};
  const Result<kParts> result(step, batch);
  PatchMask refused;
  bool isKept[kQuad];
  double sums[kQuad][kParts];
  typename Result<kParts>::Value old[kQuad] = {};
#pragma unroll
  for (int i = 0; i < kQuad; ++i) {
    const bool isInside = rowOf(i) < step.lines[0].count && columnOf(i) < step.lines[1].count;
    isKept[i] = isInside && keeps(ofA[i / 2], ofB[i % 2], bounds[i], step.tolerance);
    refused.lanes[i] = __ballot_sync(kFullWarp, isInside && !isKept[i]);
#pragma unroll
    for (int part = 0; part < kParts; ++part) {
      sums[i][part] = unscaled(rebuilt[i][part].value(basis), ofA[i / 2], ofB[i % 2]);
    }
    if (isKept[i]) old[i] = result.loadC(rowOf(i), columnOf(i));
  }
#pragma unroll
  for (int i = 0; i < kQuad; ++i) {
    if (isKept[i]) result.store(rowOf(i), columnOf(i), sums[i], old[i]);
  }
  if (lane > 0) return;
  step.maskAt(batch, rows.first + top, columns.first + left) = refused;
  if ((refused.lanes[0] | refused.lanes[1] | refused.lanes[2] | refused.lanes[3]) != 0) {
    step.verdict().refusesSome = 1;
  }
}

}  // namespace switchblas::residues
