// An operand as the caller gave it, in any layout and alignment, read along k.
#pragma once

#include "core/gemm_args.hpp"
#include "kernels/f16_pair/double_step.cuh"
#include "kernels/ptx/grid.cuh"

namespace switchblas::f16_pair {

// The part of k that an item of the schedule covers.
struct Depths {
  int first;
  int end;

  __device__ Depths(const Work& work, int stepDepth, const Problem& problem)
      : first(work.firstStep * stepDepth),
        end(min((work.firstStep + work.steps) * stepDepth, static_cast<int>(problem.k))) {}

  __device__ int length() const { return end - first; }
};

constexpr bool isKMajor(const Problem& problem, bool ofB) {
  return ofB ? !transposesB(problem.layout) : transposesA(problem.layout);
}

class Lines {
 public:
  __device__ Lines(const GemmArgs& args, bool ofB, int batch) {
    const Problem& problem = args.problem;
    const Matrix& matrix = ofB ? args.operands.b : args.operands.a;
    const bool kMajor = isKMajor(problem, ofB);
    first_ = batchOf<float>(matrix, batch, problem);
    lineStride_ = kMajor ? matrix.ld : 1;
    kStride_ = kMajor ? 1 : matrix.ld;
    count_ = static_cast<int>(ofB ? problem.n : problem.m);
    loadsPacks_ = kMajor && isAligned(first_, matrix.ld, kFullAlignment);
  }

  __device__ int count() const { return count_; }

  // Otherwise 0. It is one instruction, so that many can be in flight.
  __device__ float atIf(bool isWanted, int line, int k) const {
    float value = 0;
    asm volatile("{ .reg .pred p; setp.ne.b32 p, %2, 0; @p ld.global.f32 %0, [%1]; }"
                 : "+f"(value)
                 : "l"(addressOf(line, k)), "r"(static_cast<int>(isWanted)));
    return value;
  }

  // From a `k` that is a multiple of kRunLength, with zeros from `end` on.
  __device__ Run run(int line, int k, int end) const {
    const float* source = addressOf(line, k);
    __builtin_assume(__isGlobal(source));
    if (loadsPacks_ && k + kRunLength <= end) return loadPack<kRunLength>(source);
    Run values;
#pragma unroll
    for (int i = 0; i < kRunLength; ++i, source += kStride_)
      values.at[i] = k + i < end ? *source : 0;
    return values;
  }

  // Brings a step of 32 of up to 128 lines to L2. Each of 128 threads takes one cache line.
  __device__ void prefetch(int first, int lines, int k, int end, int thread) const {
    const int line = kStride_ == 1 ? thread : thread % 4 * kWarpSize;
    if (kStride_ != 1) k += thread / 4;
    if (line < lines && k < end) ptx::prefetchToL2(addressOf(first + line, k));
  }

  // Brings one line from `k` to `end` to L2. For a whole warp.
  __device__ void prefetchLine(int line, int k, int end, int lane) const {
    const int apart = kStride_ == 1 ? kDoubleStep : 1;
#pragma unroll 1
    for (k += lane * apart; k < end; k += kWarpSize * apart) ptx::prefetchToL2(addressOf(line, k));
  }

 private:
  // A line past the last one reads as the last.
  __device__ const float* addressOf(int line, int k) const {
    return first_ + min(line, count_ - 1) * lineStride_ + k * kStride_;
  }

  const float* first_;
  int64_t lineStride_;
  int64_t kStride_;
  int count_;
  bool loadsPacks_;
};

}  // namespace switchblas::f16_pair
