#include "core/legality.hpp"

#include <algorithm>

#include "core/schedule.hpp"
#include "core/scratch_layout.hpp"

namespace switchblas {
namespace {

constexpr int64_t kTinyComplexSide = 32;
constexpr std::string_view kNoRoomForClusters = "the context has no room for clusters";

std::string_view whySplitIsIllegal(const KernelSpec& spec, const Plan& plan, const Problem& problem,
                                   const DeviceInfo& device) {
  if (plan.reduction == Reduction::none) return plan.splitK == 1 ? "" : "a split needs a reduction";
  if (plan.splitK < 2 || plan.splitK > kMaxSplit) return "split count out of range";
  if (plan.splitK > ceilDiv(problem.k, spec.tile.k)) return "more slices than k steps";
  const int64_t tiles = tileCount(problem, spec);
  if (tiles * plan.splitK * spec.cluster.size() > kMaxIndex) return "too many slices";
  if (plan.reduction == Reduction::cluster) {
    if (!spec.reducesInCluster || device.codeSm() != spec.nativeSm) {
      return "cannot reduce in a cluster";
    }
    if (problem.withoutClusters) return kNoRoomForClusters;
    return plan.splitK <= kMaxClusterSplit ? "" : "split too large for a cluster";
  }
  return spec.splitsK ? "" : "cannot split k";
}

}  // namespace

const char* whyFp8ModeIsUncovered(const Problem& p) {
  const bool areInputsAligned = p.alignA == kFullAlignment && p.alignB == kFullAlignment;
  if (p.fp8Output == Fp8Format::none) {
    const bool fits = areInputsAligned && p.m % 4 == 0 && p.n % 4 == 0 && p.batch == 1;
    return fits || !hasBlockScales(p.scaling) ? nullptr
                                              : "block scales with odd sizes or addresses";
  }
  if (sizeOf(p.output) != 2 || (p.fp8Output == Fp8Format::e5m2 && p.input == DataType::e4m3)) {
    return "FP8 output with types that no kernel covers";
  }
  if (p.scaling != Scaling::tensor || p.batch > 1 || p.pointerArrays) {
    return "FP8 output with more than one scale or matrix";
  }
  if (p.k == 0) return "FP8 output with no product to take";
  const bool fits = areInputsAligned && p.alignC == kFullAlignment && p.m % kFullAlignment == 0;
  return fits ? nullptr : "FP8 output with odd sizes or addresses";
}

std::string_view whyKernelIsIllegal(const KernelSpec& spec, const Problem& problem,
                                    const DeviceInfo& device) {
  if (!spec.takes(problem.input)) return "another input type";
  const bool hasOperation =
      spec.solves ? problem.operation == Operation::trsm : isGemm(problem.operation);
  if (!hasOperation || spec.form != problem.form || spec.fp8Mode != fp8ModeOf(problem)) {
    return "another kind of call";
  }
  if (spec.fp8Mode != Fp8Mode::plain) {
    if (const char* why = whyFp8ModeIsUncovered(problem)) return why;
  }
  if (spec.form == Form::grouped && std::min(problem.alignA, problem.alignB) < kFullAlignment) {
    return "the groups do not fit one launch";
  }
  if (spec.layout && *spec.layout != problem.layout) return "another layout";
  if (device.sm < spec.minSm || device.sm > spec.maxSm) return "another architecture";
  if (device.codeSm() < spec.minSm) return "only code for sm_80 was loaded";
  if (spec.cluster.size() > 1 && problem.withoutClusters) return kNoRoomForClusters;
  if (roundsToTf32(spec.arithmetic) && problem.precision != Precision::tf32) {
    return "TF32 is not allowed";
  }
  if (spec.arithmetic == Arithmetic::fastSums && problem.precision != Precision::fastSums) {
    return "fast accumulation is not allowed";
  }
  if (spec.arithmetic != Arithmetic::cudaCore && problem.precision == Precision::native) {
    return "tensor cores are not allowed";
  }
  if (residentBlocks(spec, device) == 0) return "too much shared memory";
  if (spec.universal) return "";
  if (problem.m < 1 || problem.n < 1 || problem.k < 1 || problem.batch < 1) return "an empty side";
  if (problem.m > spec.limits.m || problem.n > spec.limits.n || problem.k > spec.limits.k) {
    return "a side is too long";
  }
  if (spec.form == Form::complex &&
      std::max({problem.m, problem.n, problem.k}) <= kTinyComplexSide) {
    return "too small to fill a block";
  }
  if (tileCount(problem, spec) * spec.cluster.size() > kMaxIndex) return "too many tiles";
  return "";
}

std::string_view whyPlanIsIllegal(const KernelSpec& spec, const Plan& plan, const Problem& problem,
                                  const DeviceInfo& device) {
  if (const auto why = whyKernelIsIllegal(spec, problem, device); !why.empty()) return why;
  if (plan.band < 1) return "band out of range";
  if (const auto why = whySplitIsIllegal(spec, plan, problem, device); !why.empty()) return why;
  return layOutScratch(problem, spec, plan) ? "" : "not enough scratch memory";
}

}  // namespace switchblas
