// Which of the architectures that the kernels were compiled for the driver takes on this GPU.
#pragma once

#include <cuda_runtime_api.h>

namespace switchblas {

// Sets `sm` to 80 or 90. It is 80 on a Hopper card too, if the build was for another card or
// CUDA_FORCE_PTX_JIT is set. Needs a context, and makes one if the thread has none.
cudaError_t readLoadedSm(int& sm);

}  // namespace switchblas
