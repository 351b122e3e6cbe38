// The four kernels that look at a whole call before any panel: they measure each line, note its
// norm, multiply the magnitudes of a sample, and give the Verdict.
#pragma once

#include "kernels/residues/line_reader.cuh"
#include "kernels/residues/outlook.hpp"

namespace switchblas::residues {

constexpr int kVerdictThreads = 1024;

// A block takes neighbouring lines, by the numbers of their notes, over the segment blockIdx.y.
template <int kParts>
__global__ void __launch_bounds__(kPassThreads, 4)
    measureLines(const __grid_constant__ ResidueStep step) {
  const int note = static_cast<int>(blockIdx.x) * kLinesOfBlock + lineInBlock();
  const bool isInside = note < step.notes;
  const Lines& lines = step.lines[note >= step.lines[1].firstNote];
  const auto index = static_cast<int>(note - lines.firstNote);
  const auto k = static_cast<int>(step.whole.problem.k);
  ptx::awaitPriorKernels();
  Measure measure;
  if (isInside) {
    const double* const line = step.startOf(lines, index / lines.count, index % lines.count);
#pragma unroll 1
    for (int first = blockPlace().y * kStepDepth; first < k; first += segmentsOf(k) * kStepDepth) {
      double run[kRun][kParts];
      readRun(line, lines.depthStride, first, k, run);
#pragma unroll
      for (const auto& element : run) include(measure, element);
    }
  }
#pragma unroll
  for (int distance = 1; distance < kThreadsOfLine; distance *= 2) {
    measure =
        joined(measure, {__shfl_xor_sync(kFullWarp, measure.squares, distance),
                         __shfl_xor_sync(kFullWarp, int{measure.hasValues}, distance) != 0,
                         __shfl_xor_sync(kFullWarp, int{measure.hasImaginary}, distance) != 0});
  }
  if (isInside && threadInLine() == 0) {
    step.at<Measure>(step.offsets.measures)[blockIdx.y * step.notes + note] = measure;
  }
}

// Also clears the sample's sums.
template <int kParts>
__global__ void __launch_bounds__(kPassThreads)
    noteLines(const __grid_constant__ ResidueStep step) {
  const int note = static_cast<int>(blockIdx.x * kPassThreads + threadIdx.x);
  ptx::awaitPriorKernels();
  if (note < kParts * kSamples) step.at<int32_t>(step.offsets.samples)[note] = 0;
  if (note >= step.notes) return;
  Measure line;
  for (int segment = 0; segment < segmentsOf(step.whole.problem.k); ++segment) {
    line = joined(line, step.at<Measure>(step.offsets.measures)[segment * step.notes + note]);
  }
  step.at<LineNote>(step.offsets.notes)[note] = noteOf(line);
}

// Blocks share the steps of k, for the square blockIdx.y. A thread sums one row by a few columns.
template <int kParts>
__global__ void __launch_bounds__(kPassThreads)
    multiplySample(const __grid_constant__ ResidueStep step) {
  static_assert(kSampleSide == kLinesOfBlock && kSampleSide == kWarpSize);
  constexpr int kColumns = kSampleSide * kSampleSide / kPassThreads;
  __shared__ RunOfBytes bytes[2][kParts][kSampleSide][kThreadsOfLine + 1];
  const auto square = static_cast<int>(blockIdx.y);
  const auto k = static_cast<int>(step.whole.problem.k);
  const auto row = static_cast<int>(threadIdx.x % kWarpSize);
  const auto firstColumn = static_cast<int>(threadIdx.x / kWarpSize * kColumns);
  ptx::awaitPriorKernels();
  int32_t sums[kParts][kColumns] = {};
#pragma unroll 1
  for (int first = blockPlace().x * kStepDepth; first < k;
       first += static_cast<int>(gridDim.x) * kStepDepth) {
#pragma unroll
    for (int side = 0; side < 2; ++side) {
      const Lines& lines = step.lines[side];
      const auto [batch, line] = sampledLine(step, side, square, lineInBlock());
      const LineNote note = step.noteOn(side, batch, line);
      double run[kRun][kParts];
      readRun(step.startOf(lines, batch, line), lines.depthStride, first, note.isUsable() ? k : 0,
              run);
      RunOfBytes planes[kParts];
      const double toUnits = powerOfTwo(exponentFor(note, step.normOfBytes));
      gatherBytes<int32_t>(planes, [&](int i, auto& own) { takeMagnitudes(run[i], toUnits, own); });
#pragma unroll
      for (int plane = 0; plane < kParts; ++plane) {
        bytes[side][plane][lineInBlock()][threadInLine()] = planes[plane];
      }
    }
    ptx::syncBlock();
#pragma unroll 1
    for (int piece = 0; piece < kThreadsOfLine; ++piece) {
#pragma unroll
      for (int i = 0; i < kParts * kColumns; ++i) {
        const auto a = reinterpret_cast<const int4&>(bytes[0][i / kColumns][row][piece]);
        const auto b = reinterpret_cast<const int4&>(
            bytes[1][i / kColumns][firstColumn + i % kColumns][piece]);
        int32_t& sum = sums[i / kColumns][i % kColumns];
        sum = __dp4a(a.x, b.x, __dp4a(a.y, b.y, __dp4a(a.z, b.z, __dp4a(a.w, b.w, sum))));
      }
    }
    ptx::syncBlock();
  }
#pragma unroll
  for (int i = 0; i < kParts * kColumns; ++i) {
    const int sample = i / kColumns * kSamples + sampleAt(square, row, firstColumn + i % kColumns);
    atomicAdd(step.at<int32_t>(step.offsets.samples) + sample, sums[i / kColumns][i % kColumns]);
  }
}

// One block.
template <int kParts>
__global__ void __launch_bounds__(kVerdictThreads)
    giveVerdict(const __grid_constant__ ResidueStep step) {
  __shared__ Pack<uint32_t, sizeof(Outlook) / sizeof(uint32_t)> words;
  auto& all = reinterpret_cast<Outlook&>(words);
  ptx::awaitPriorKernels();
  if (step.fixedModuli > 0) {
    if (threadIdx.x == 0) step.verdict() = {step.fixedModuli};
    return;
  }
  if (threadIdx.x == 0) all = {};
  ptx::syncBlock();
  Outlook own;
#pragma unroll 4
  for (auto note = static_cast<int>(threadIdx.x); note < step.notes; note += kVerdictThreads) {
    own.addLine(step.at<LineNote>(step.offsets.notes)[note], systemOf<kParts>());
  }
#pragma unroll
  for (int first = 0; first < kSamples; first += kVerdictThreads) {
    own.addSample<kParts>(step, first + static_cast<int>(threadIdx.x));
  }
#pragma unroll
  for (int i = 0; i < kCounts; ++i) atomicMin(&all.leastFill[i], own.leastFill[i]);
  atomicMin(&all.leastOverlap, own.leastOverlap);
  atomicAdd(&all.sumOfOverlaps, own.sumOfOverlaps);
  atomicAdd(&all.samples, own.samples);
  atomicAdd(&all.unusableLines, own.unusableLines);
  ptx::syncBlock();
  if (threadIdx.x == 0) step.verdict() = {all.moduliFor(step, systemOf<kParts>())};
}

}  // namespace switchblas::residues
