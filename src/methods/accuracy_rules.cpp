#include "methods/accuracy_rules.hpp"

#include <algorithm>

#include "core/integer_math.hpp"

namespace switchblas {
namespace {

constexpr int64_t kTinySide = 32;
// The error of a sum of n rounded f32 adds is about 1.8e-8 times the root of n. This many keep it
// under 3e-7, with room for the adds that join the slices.
constexpr int64_t kLongestSum = 160;
// Two f16 parts hold 23 bits. In a shorter sum the lost one shows beside SGEMM's own roundings.
constexpr int64_t kShortestPairSum = 128;

bool isVector(const Problem& problem) { return problem.m == 1 || problem.n == 1; }

// cuBLAS takes these on CUDA cores, in short sums, and an f32 result shows the difference.
bool needsShortSums(const KernelSpec& spec, const Problem& problem) {
  const bool isFloat = problem.input == DataType::f32 || sizeOf(problem.input) == 2;
  // These keep their sums short by themselves.
  if (spec.universal || spec.form == Form::complex) return false;
  return isVector(problem) && isFloat && problem.output == DataType::f32;
}

}  // namespace

bool staysFp32(const Problem& problem) {
  return isVector(problem) || std::max({problem.m, problem.n, problem.k}) <= kTinySide;
}

bool isAccurateEnough(const KernelSpec& spec, const Plan& plan, const Problem& problem) {
  if (roundsToTf32(spec.arithmetic) && staysFp32(problem)) return false;
  if (spec.arithmetic == Arithmetic::f16Pair && problem.k < kShortestPairSum * plan.splitK) {
    return false;
  }
  return !needsShortSums(spec, problem) ||
         (spec.addsPerStep > 0 && plan.splitK >= fewestSlices(spec, problem));
}

bool isAccurateEnough(std::span<const KernelSpec> specs, const Plan& plan, const Problem& problem) {
  return !plan.hasKernel() ||
         isAccurateEnough(specs[static_cast<size_t>(plan.kernel)], plan, problem);
}

int64_t fewestSlices(const KernelSpec& spec, const Problem& problem) {
  if (!needsShortSums(spec, problem) || spec.addsPerStep == 0) return 1;
  const int64_t steps = ceilDiv(problem.k, spec.tile.k);
  return std::min<int64_t>(ceilDiv(steps, kLongestSum / spec.addsPerStep), kMaxSplit / 2);
}

}  // namespace switchblas
