// The memory that a caller lends to its calls. cuBLAS has no getter for a handle's workspace, so
// the setters note it here. Forgetting one is always safe: scratch then comes from our own memory.
#pragma once

#include <cublas_v2.h>

#include <cstdint>

namespace switchblas {

struct Workspace {
  void* data = nullptr;
  int64_t bytes = 0;
};

// Empty if the memory is null or not aligned as scratch must be.
Workspace usableWorkspace(void* data, size_t bytes);

void noteWorkspace(cublasHandle_t handle, cudaStream_t stream, Workspace workspace);
void forgetWorkspace(cublasHandle_t handle);

// Empty unless it was noted with this stream. Another stream means that a cublasSetStream passed us
// by, and that drops the workspace.
Workspace workspaceOf(cublasHandle_t handle, cudaStream_t stream);

}  // namespace switchblas
