// Launches each pass that core/passes.hpp describes.
#pragma once

#include "core/passes.hpp"
#include "kernels/parts/launch.hpp"

namespace switchblas {

// Where a pass runs.
struct Execution {
  const DeviceInfo& device;
  cudaStream_t stream = nullptr;
};

cudaError_t launchPass(const Repack& pass, const Execution& execution);
cudaError_t launchPass(const Reduce& pass, const Execution& execution);

inline cudaError_t launchPass(const ClearAmax& pass, const Execution& execution) {
  return cudaMemsetAsync(pass.amax, 0, sizeof(float), execution.stream);
}

// In kernels/complex.
cudaError_t launchPass(const Expand& pass, const Execution& execution);
cudaError_t launchPass(const CheckSymmetry& pass, const Execution& execution);
cudaError_t launchPass(const Symmetrise& pass, const Execution& execution);
cudaError_t launchPass(const MultiplyComplex& pass, const Execution& execution);

// In kernels/symmetric.
cudaError_t launchPass(const Transpose& pass, const Execution& execution);
cudaError_t launchPass(const FinishTriangle& pass, const Execution& execution);

// In kernels/trsm.
cudaError_t launchPass(const Substitute& pass, const Execution& execution);

// In kernels/f16_pair.
cudaError_t launchPass(const PackOperands& pass, const Execution& execution);

// In kernels/residues.
cudaError_t launchPass(const RunResidues& pass, const Execution& execution);

// In kernels/grouped. A build without that family has no plan that asks for it.
#ifdef SWITCHBLAS_WITHOUT_GROUPED
inline cudaError_t launchPass(const MultiplyGroups&, const Execution&) {
  return cudaErrorNoKernelImageForDevice;
}
#else
cudaError_t launchPass(const MultiplyGroups& pass, const Execution& execution);
#endif

}  // namespace switchblas
