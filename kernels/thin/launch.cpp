#include "kernels/thin/launch.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "kernels/catalogue.hpp"
#include "kernels/thin/config.hpp"

namespace switchblas::thin {
namespace {

// The other threads of a block share k. As many do as have a few rounds of loads each, or as it
// takes to fill the SMs. Along m, a load keeps at least a sector and at best a warp.
int rowsOfVectorBlock(const Problem& p, const KernelSpec& spec, const DeviceInfo& device) {
  constexpr int64_t kRounds = 4;
  constexpr int64_t kWarp = 32;
  const bool isKMajor = transposesA(p.layout);
  const int64_t sharers = std::clamp<int64_t>(p.k / (kRounds * vectorDepthOf(sizeOf(p.input))),
                                              isKMajor ? 8 : 1, spec.threads);
  const int64_t byDepth = std::max(spec.threads / sharers, isKMajor ? 1 : kWarp);
  const int64_t toFill = p.m * p.batch / std::max(1, tilesPerWave(spec, device) * 3 / 4);
  const auto ofMatrix = static_cast<int64_t>(std::bit_ceil(static_cast<uint64_t>(p.m)));
  const int64_t fewest = isKMajor ? 1 : kFullAlignment / sizeOf(p.input);
  const int64_t rows = std::max(fewest, std::min({byDepth, toFill, ofMatrix}));
  return static_cast<int>(std::bit_floor(static_cast<uint64_t>(rows)));
}

}  // namespace

cudaError_t launch(const MultiplyComplex& pass, const Execution& execution) {
  const KernelSpec& spec = kernelSpecs()[static_cast<size_t>(pass.kernel)];
  const Problem& p = pass.product.problem;
  const bool isVector = spec.limits.n == 1;
  const bool isTall = spec.limits.n < spec.limits.m;
  int lines = isTall ? spec.tile.m : spec.tile.n;
  if (isVector) lines = rowsOfVectorBlock(p, spec, execution.device);
  const int64_t tiles = ceilDiv(isTall ? p.m : p.n, lines) * p.batch;
  // A block keeps the gate for several tiles. Several waves even out what other kernels take.
  constexpr int64_t kWaves = 8;
  const int64_t most = isVector ? kMaxIndex : kWaves * tilesPerWave(spec, execution.device);
  std::array<void*, 2> parameters{const_cast<ComplexProduct*>(&pass.product), &lines};
  return launchKernel(kernelAt(pass.kernel),
                      {static_cast<unsigned>(std::min(tiles, most)),
                       static_cast<unsigned>(spec.threads), spec.sharedBytes},
                      parameters.data(), {{}, execution.device, execution.stream});
}

}  // namespace switchblas::thin
