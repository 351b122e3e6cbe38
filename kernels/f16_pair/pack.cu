// The pass before an f16_pair kernel. A block takes a few lines through one slice of k: it reads
// them for their scales, and again to write their parts and notes; see core/packed_operand.hpp.
#include <algorithm>
#include <bit>

#include "kernels/f16_pair/guard.hpp"
#include "kernels/f16_pair/lines.cuh"
#include "kernels/passes/passes.hpp"
#include "kernels/ptx/grid.cuh"

namespace switchblas {
namespace f16_pair {
namespace {

constexpr int kThreads = 256;
constexpr int kWarps = kThreads / kWarpSize;
constexpr int kRunsInFlight = 4;
constexpr int kMostLines = 32;

// How the blocks share one operand. The scratch limit keeps their count below 2^31.
struct Job {
  bool ofB = false;
  int lineBits = 0;  // a block takes 2 to this power of lines
  Divisor strips;
  int blocks = 0;
};

// What a second reading finds.
struct Findings {
  uint32_t loss = 0;
  int topAt = 0;

  __device__ void join(const Findings& other) {
    loss += other.loss;
    topAt = max(topAt, other.topAt);
  }
};

// Joins the values of all threads that have the same line. Each type is joined once in a launch, so
// its shared memory is never reused.
template <class T>
__device__ T joinedOverLine(T value, int lines) {
  using Words = Pack<uint32_t, sizeof(T) / 4>;
  __shared__ Words ofWarps[kWarps][kMostLines];
  for (int distance = lines; distance < kWarpSize; distance *= 2) {
    auto words = std::bit_cast<Words>(value);
#pragma unroll
    for (uint32_t& word : words.at) word = __shfl_xor_sync(kFullWarp, word, distance);
    value.join(std::bit_cast<T>(words));
  }
  const unsigned line = threadIdx.x & (lines - 1);
  if (threadIdx.x % kWarpSize < lines)
    ofWarps[threadIdx.x / kWarpSize][line] = std::bit_cast<Words>(value);
  ptx::syncBlock();
  T all;
#pragma unroll
  for (const auto& ofWarp : ofWarps) all.join(std::bit_cast<T>(ofWarp[line]));
  return all;
}

// Scales the run from `k` on, and takes out a value that is peeled.
__device__ Run scaledRun(Run run, int k, const LineNote& note, float top, Findings& findings) {
  float largest = 0;
#pragma unroll
  for (const float value : run.at) largest = fmaxf(largest, fabsf(value));
  if (largest >= top && top > 0) {
#pragma unroll
    for (int i = 0; i < kRunLength; ++i) {
      if (fabsf(run.at[i]) != top) continue;
      if (note.is(LineNote::kPeeled)) run.at[i] = 0;
      findings.topAt = max(findings.topAt, k + i);
    }
  }
  Run result;
  float least = kLeastWhole;
#pragma unroll
  for (int i = 0; i < kRunLength; ++i) {
    result.at[i] = scaled(run.at[i], note);
    least = fminf(least, fabsf(result.at[i]));
  }
  if (least < kLeastWhole) {
#pragma unroll
    for (int i = 0; i < kRunLength; ++i) findings.loss += lossOf(run.at[i], result.at[i]);
  }
  return result;
}

// Rounds the run to halves, and leaves what remains in it, scaled for the next part.
__device__ Pack<uint32_t, kRunLength / 2> takePart(Run& run) {
  Pack<uint32_t, kRunLength / 2> part;
#pragma unroll
  for (int i = 0; i < kRunLength; i += 2) {
    part.at[i / 2] = roundPair<__half>(run.at[i], run.at[i + 1]);
    const float2 taken = __half22float2(reinterpret_cast<const __half2&>(part.at[i / 2]));
    run.at[i] = (run.at[i] - taken.x) * kLoScale;
    run.at[i + 1] = (run.at[i + 1] - taken.y) * kLoScale;
  }
  return part;
}

// A's step has its hi units first and B's its lo units; see loop_pair.cuh.
template <bool kIsPair>
__global__ void __launch_bounds__(kThreads, 3)
    packLines(const __grid_constant__ GemmArgs args, const __grid_constant__ Job first,
              const __grid_constant__ Job second) {
  constexpr int kStepDepth = kPackedStepBytes / (kIsPair ? 4 : 2);
  constexpr int kUnitsPerPart = kStepDepth / kUnitSide;
  static_assert(kRunLength == kUnitSide);
  const bool isSecond = static_cast<int>(blockIdx.x) >= first.blocks;
  const Job& job = isSecond ? second : first;
  const int block = static_cast<int>(blockIdx.x) - (isSecond ? first.blocks : 0);
  const int item = job.strips.divide(block);
  const int batch = args.schedule.slices.divide(item);
  const int slice = item - batch * args.schedule.slices.value();
  const int linesOfBlock = 1 << job.lineBits;
  const auto thread = static_cast<int>(threadIdx.x);
  const int line =
      (block - item * job.strips.value()) * linesOfBlock + (thread & (linesOfBlock - 1));
  const Depths depths(args.schedule.at(slice), kStepDepth, args.problem);
  const int stride = (kThreads >> job.lineBits) * kRunLength;
  const int ownFirst = (thread >> job.lineBits) * kRunLength;
  const PackedOperand& target = job.ofB ? args.packedB : args.packedA;
  ptx::awaitPriorKernels();

  const Lines lines(args, job.ofB, batch);
  const int end = line < lines.count() ? depths.end : 0;
  Run runs[kRunsInFlight];
  const auto load = [&](int sweep) {
#pragma unroll
    for (int i = 0; i < kRunsInFlight; ++i)
      runs[i] = lines.run(line, sweep + ownFirst + i * stride, end);
  };
  Survey survey;
  int sweep = depths.first;
  for (;; sweep += kRunsInFlight * stride) {
    load(sweep);
#pragma unroll
    for (int i = 0; i < kRunsInFlight; ++i) {
      if (sweep + ownFirst + i * stride < end) survey.add(runs[i].at);
    }
    if (sweep + kRunsInFlight * stride >= depths.end) break;
  }
  survey = joinedOverLine(survey, linesOfBlock);
  LineNote note = noteOf(survey, depths.length(), kIsPair);

  // Backwards, since the last sweep is still in registers, and those before it in the caches.
  Findings findings;
  for (;; load(sweep)) {
#pragma unroll
    for (int i = 0; i < kRunsInFlight; ++i) {
      const int k = sweep + ownFirst + i * stride;
      if (k >= roundUp(depths.end, kStepDepth)) break;
      Run rest = scaledRun(runs[i], k, note, __uint_as_float(survey.top), findings);
      char* const row =
          target.data + target.unitRowAt(batch, k / kStepDepth, line, k % kStepDepth / kUnitSide);
      __builtin_assume(__isGlobal(row));
#pragma unroll
      for (int part = 0; part < (kIsPair ? 2 : 1); ++part) {
        const int place = kIsPair && job.ofB ? 1 - part : part;
        storePack(reinterpret_cast<uint32_t*>(row + ptrdiff_t{place} * kUnitsPerPart * kUnitBytes),
                  takePart(rest));
      }
    }
    sweep -= kRunsInFlight * stride;
    if (sweep < depths.first) break;
  }
  findings = joinedOverLine(findings, linesOfBlock);
  if (thread >= linesOfBlock) return;
  note.topAt = findings.topAt;
  noteLoss(note, findings.loss, depths.length());
  *reinterpret_cast<LineNote*>(target.data + target.noteAt(batch, slice, line)) = note;
}

// A block takes as many lines as its registers hold, so that it reads them once. Along k it takes
// at least two, which fill the sectors that it writes. Across lines it takes enough for long reads,
// as long as most SMs get a block.
Job jobFor(const GemmArgs& args, bool ofB, const DeviceInfo& device) {
  constexpr int64_t kHeldValues = int64_t{kThreads} * kRunsInFlight * kRunLength;
  constexpr int64_t kLinesOfSector = 8;
  const PackedOperand& target = ofB ? args.packedB : args.packedA;
  const int slices = args.schedule.slices.value();
  const auto batches = static_cast<int>(target.batchBytes == 0 ? 1 : args.problem.batch);
  const int64_t fitting = kHeldValues * slices / args.problem.k;
  const int64_t forEachSm = int64_t{target.lines} * slices * batches / (device.smCount * 3 / 4);
  const int64_t fewest = isKMajor(args.problem, ofB) ? 2 : std::max(forEachSm, kLinesOfSector);
  const auto lines =
      static_cast<unsigned>(std::min<int64_t>(std::max(fitting, fewest), kMostLines));
  const int lineBits = static_cast<int>(std::bit_width(lines)) - 1;
  const int strips = target.lines >> lineBits;
  return {ofB, lineBits, Divisor(strips), strips * slices * batches};
}

}  // namespace
}  // namespace f16_pair

cudaError_t launchPass(const PackOperands& pass, const Execution& execution) {
  using namespace f16_pair;
  Job first = jobFor(pass.args, true, execution.device);
  Job second = pass.reusesA ? Job{} : jobFor(pass.args, false, execution.device);
  // The longer blocks start first.
  if (second.lineBits > first.lineBits) std::swap(first, second);
  void* parameters[] = {const_cast<GemmArgs*>(&pass.args), &first, &second};
  const auto kernel = pass.arithmetic == Arithmetic::f16Pair ? packLines<true> : packLines<false>;
  return launchFunction(reinterpret_cast<const void*>(kernel),
                        {static_cast<unsigned>(first.blocks + second.blocks), kThreads}, parameters,
                        {pass.args, execution.device, execution.stream});
}

}  // namespace switchblas
