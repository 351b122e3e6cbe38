// Plans whose launch the driver has refused. A context with few SMs, or with SMs that lie apart,
// may have no room for a large cluster.
#pragma once

#include <cuda_runtime_api.h>

#include "core/plan.hpp"
#include "runtime/launcher.hpp"

namespace switchblas {

// Whether nothing has changed and the context is sound, so that another plan or cuBLAS may try.
bool wasRefused(const RunResult& result);

// Remembers it for the stream's context, if the plan would be refused again.
void noteRefusal(const Plan& plan, cudaStream_t stream, cudaError_t error);

bool isKnownToBeRefused(const Plan& plan, cudaStream_t stream);

}  // namespace switchblas
