#include "runtime/fp8_dispatch.hpp"

#include "core/legality.hpp"
#include "kernels/fp8/fp8.hpp"
#include "runtime/refusals.hpp"

namespace switchblas {
namespace {

// In the time of one sum. Loads count too, which favours large tiles.
int64_t costOf(const KernelSpec& spec, const Problem& problem, const DeviceInfo& device) {
  constexpr int kSumsPerLine = 32;
  const int64_t waves = ceilDiv(tileCount(problem, spec), tilesPerWave(spec, device));
  const int64_t cost =
      waves * (spec.tile.m * spec.tile.n + kSumsPerLine * (spec.tile.m + spec.tile.n));
  return spec.arithmetic == Arithmetic::fastSums ? cost * 15 / 16 : cost;
}

std::optional<size_t> cheapestOf(const Catalogue& kernels, const Problem& problem,
                                 const DeviceInfo& device) {
  std::optional<size_t> best;
  for (size_t index = 0; index < kernels.specs.size(); ++index) {
    const KernelSpec& spec = kernels.specs[index];
    if (!whyKernelIsIllegal(spec, problem, device).empty()) continue;
    if (!best || costOf(spec, problem, device) < costOf(kernels.specs[*best], problem, device)) {
      best = index;
    }
  }
  return best;
}

cudaError_t launch(const Call& call, const Kernel& kernel, const KernelSpec& spec,
                   const DeviceInfo& device) {
  if (float* const amax = call.operands.fp8Output.amax) {
    const cudaError_t error = cudaMemsetAsync(amax, 0, sizeof(float), call.stream);
    if (error != cudaSuccess) return error;
  }
  const GemmArgs args{call.problem, call.operands, makeSchedule(call.problem, spec, {})};
  return kernel.launch(kernel, spec, {args, device, call.stream});
}

}  // namespace

Outcome runFp8Mode(Call& call, const DeviceInfo& device, const Switchboard& board) {
  Problem& problem = call.problem;
  if (board.settings().batchInvariant) {
    return Outcome::declined("block scales or FP8 output, with no batch-invariant kernel", problem);
  }
  // No kernel here splits k, so without fast sums all of them add alike.
  if (problem.invariance == Invariance::acrossCalls) problem.precision = Precision::standard;
  constexpr const char* kSlower = "block scales or FP8 output, which cuBLAS runs faster";
  if (auto declined = board.declination(problem, device, call.staysHere ? nullptr : kSlower)) {
    return *declined;
  }
  if constexpr (fp8::kIsBuilt) {
    const Catalogue& kernels = fp8::kernelsFor(fp8ModeOf(call.operands));
    while (const std::optional<size_t> index = cheapestOf(kernels, problem, device)) {
      const KernelSpec& spec = kernels.specs[*index];
      const RunResult result{launch(call, kernels.kernels[*index], spec, device)};
      if (wasRefused(result) && !std::exchange(problem.withoutClusters, true)) continue;
      return afterLaunch(
          {.flops = flopsOf(problem),
           .problem = problem,
           .kernel = spec.name.c_str(),
           .verdict = board.settings().verifies ? Verdict::unchecked : Verdict::notAsked},
          result);
    }
  }
  return Outcome::declined("block scales or FP8 output, with no kernel for this size or GPU",
                           problem);
}

}  // namespace switchblas
