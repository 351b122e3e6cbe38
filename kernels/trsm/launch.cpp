// Launches the kernel of a diagonal block: at most one wave, so that few blocks load the triangle.
#include <algorithm>

#include "kernels/catalogue.hpp"
#include "kernels/passes/passes.hpp"

namespace switchblas {

cudaError_t launchPass(const Substitute& pass, const Execution& execution) {
  const KernelSpec& spec = kernelSpecs()[static_cast<size_t>(pass.kernel)];
  const int64_t blocks = std::min<int64_t>(ceilDiv(pass.block.sides, spec.tile.n),
                                           tilesPerWave(spec, execution.device));
  const Grid grid{.blocks = static_cast<unsigned>(blocks),
                  .threads = static_cast<unsigned>(spec.threads),
                  .sharedBytes = spec.sharedBytes,
                  // Blocks would crowd onto the first SMs that the product before them leaves.
                  .mayOverlap = false};
  void* parameter = const_cast<DiagonalBlock*>(&pass.block);
  return launchKernel(kernelAt(pass.kernel), grid, &parameter,
                      {{}, execution.device, execution.stream});
}

}  // namespace switchblas
