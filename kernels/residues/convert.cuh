// Writes a panel's lines as planes of bytes, in the form that wgmma reads.
#pragma once

#include "kernels/residues/line_reader.cuh"
#include "kernels/tma/stage_layout.hpp"

namespace switchblas::residues {

// A complex line's threads need twice the registers.
constexpr int linesToConvert(int parts) { return kLinesOfBlock / parts; }

constexpr int blocksToConvert(const PanelSide& side, int parts) {
  return side.isConverted ? 0 : ceilDiv(side.count, linesToConvert(parts));
}

// The grid is lines, those of A first, by steps by matrices. Lines that pad a panel keep stale
// bytes, which reach only sums that are never rebuilt.
template <int kParts>
__global__ void __launch_bounds__(kPassThreads / kParts, 3)
    convertLines(const __grid_constant__ ResidueStep step) {
  const Panel& panel = step.panel;
  const int blocksOfA = blocksToConvert(panel.sides[0], kParts);
  const int3 block = blockPlace();
  const int operand = block.x >= blocksOfA ? 1 : 0;
  const PanelSide& side = panel.sides[operand];
  const Lines& lines = step.lines[operand];
  const int line = (block.x - operand * blocksOfA) * linesToConvert(kParts) + lineInBlock();
  const int batch = panel.firstBatch + block.z;
  ptx::awaitPriorKernels();
  if (line >= side.count) return;
  const int moduli = step.verdict().moduli;
  const LineNote note = step.noteOn(operand, batch, side.first + line);
  if (moduli == 0) return;

  double run[kRun][kParts];
  const int firstK = panel.firstK + block.y * kStepDepth;
  readRun(step.startOf(lines, batch, side.first + line), lines.depthStride, firstK,
          note.isUsable() ? panel.firstK + panel.depth : 0, run);
  char* target = step.scratch + panel.lineAt(side, block.z, block.y, 0) +
                 tma::swizzled(line, threadInLine() * kRun);
  const int64_t planeBytes = panel.lineAt(side, panel.slabOf(1, 0), 0, 0) - side.planes;
  const auto storePlane = [&](RunOfBytes bytes, uint32_t flipped) {
#pragma unroll
    for (uint32_t& word : bytes.at) word ^= flipped;
    storePack(reinterpret_cast<uint32_t*>(target), bytes);
    target += planeBytes;
  };

  const double toUnits = powerOfTwo(exponentFor(note, step.normOfBytes));
  const double scale = powerOfTwo(exponentFor(note, basisFor<kParts>(moduli).longestNorm));
  const double scales[] = {scale, lines.conjugated ? -scale : scale};
  Digits digits[kRun][kParts];
  RunOfBytes planes[kParts];
  gatherBytes<int32_t>(planes, [&](int i, auto& bytes) {
    takeMagnitudes(run[i], toUnits, bytes);
#pragma unroll
    for (int part = 0; part < kParts; ++part) {
      digits[i][part] =
          digitsOf(run[i][part] * scales[part], firstK + threadInLine() + i * kThreadsOfLine);
    }
  });
#pragma unroll
  for (const RunOfBytes& plane : planes) storePlane(plane, 0);

#pragma unroll 1
  for (int index = 0; index < moduli; ++index) {
    constexpr uint32_t kTopBits = 0x80808080;
    const Modulus modulus = systemOf<kParts>().moduli[index];
    gatherBytes<uint32_t>(planes,
                          [&](int i, auto& bytes) { takeResidues(digits[i], modulus, bytes); });
#pragma unroll
    for (const RunOfBytes& plane : planes) storePlane(plane, kTopBits);
  }
}

}  // namespace switchblas::residues
