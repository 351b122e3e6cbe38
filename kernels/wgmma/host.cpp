#include "kernels/wgmma/host.hpp"

#include "kernels/tma/tensor_maps.hpp"

namespace switchblas::wgmma {
namespace {

std::string suffixOf(const Config& config) {
  if (config.writesFp8()) return "fp8out";
  if (config.scalesBlocks()) return config.fp8Mode == Fp8Mode::vectorsOfB ? "vec" : "blk";
  if (config.pingPong) return "alt";
  return config.blocksPerSm > 1 ? "b" + std::to_string(config.blocksPerSm) : "";
}

SumOrder sumOrderOf(const Config& config) {
  if (config.splits()) return SumOrder::splitSteps;
  // Fast sums are a second order, and have no thin tiles.
  return config.arithmetic == Arithmetic::fastSums ? SumOrder::ofItsOwn : SumOrder::warpgroupTiles;
}

}  // namespace

KernelSpec specOf(const Config& config, int sharedBytes) {
  const bool isPlain = config.fp8Mode == Fp8Mode::plain;
  return {.family = "wgmma",
          .minSm = 90,
          .maxSm = 90,
          .fp8Mode = config.fp8Mode,
          .input = config.input,
          .arithmetic = config.arithmetic,
          .layout = config.layout,
          .tile = {config.m, config.n, config.k()},
          .stages = config.stages(),
          .cluster = config.cluster,
          .threads = config.threads(),
          .sharedBytes = sharedBytes,
          .blocksPerSm = config.blocksPerSm,
          .addsPerStep = config.splits() ? 1 : 0,
          .sumOrder = sumOrderOf(config),
          .tensorFlopsPerCycle = 4096,
          .persistent = true,
          .needsAlignment = true,
          .splitsK = isPlain,
          .reducesInCluster = isPlain && config.reducesInCluster()};
}

void addKernel(Catalogue& catalogue, const Config& config, int sharedBytes, const void* function,
               Launcher launch) {
  KernelSpec spec = specOf(config, sharedBytes);
  const std::string suffix = suffixOf(config);
  catalogue.add(named(spec, suffix), function, launch);
  if (!config.alsoTurnsB) return;
  spec.layout = layoutOf(transposesA(config.layout), true);
  spec.turnsB = true;
  catalogue.add(named(spec, suffix.empty() ? "turn" : suffix + "_turn"), function, launch);
}

cudaError_t launchConfig(const Config& config, const Kernel& kernel, const KernelSpec& spec,
                         const Launch& launch) {
  const int storeBoxColumns =
      config.writesFp8() ? 0 : config.storeBoxColumns(sizeOf(launch.args.problem.output));
  return tma::launchWithMaps(config.stage(), storeBoxColumns, kernel, spec, launch);
}

}  // namespace switchblas::wgmma
