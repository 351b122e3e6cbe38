// For a build without the residues family, in which no plan asks for its passes.
#include "kernels/passes/passes.hpp"

namespace switchblas {

cudaError_t launchPass(const RunResidues&, const Execution&) {
  return cudaErrorNoKernelImageForDevice;
}

}  // namespace switchblas
