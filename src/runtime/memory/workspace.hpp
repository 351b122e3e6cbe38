// The memory that a caller lends to its calls. cuBLAS has no getter for a handle's workspace, so
// the setters note it here.
#pragma once

#include <cublas_v2.h>

#include <cstdint>

namespace switchblas {

struct Workspace {
  void* data = nullptr;
  int64_t bytes = 0;
  cublasHandle_t handle =
      nullptr;  // that may keep scratch where this falls short; none in cuBLASLt
};

// Empty if the memory is null or not aligned as scratch must be.
Workspace usableWorkspace(void* data, size_t bytes);

// Whether this thread may use the workspace on this stream. On cuBLAS a program gets away with
// sharing one wherever cuBLAS needs none, so a workspace that two have asked for goes to neither.
bool claimWorkspace(Workspace workspace, cudaStream_t stream);

// For a call that is forwarded. That is a claim too, and in a graph one from any stream at all.
void leaveToCublas(Workspace workspace, cudaStream_t stream);
void leaveToCublas(cublasHandle_t handle);  // with the workspace and the stream noted for it

void noteWorkspace(cublasHandle_t handle, cudaStream_t stream, Workspace workspace);
void forgetWorkspace(cublasHandle_t handle);

// Without memory unless it was noted with this stream. Another stream means that a cublasSetStream
// passed us by, and that drops the workspace.
Workspace workspaceOf(cublasHandle_t handle, cudaStream_t stream);

}  // namespace switchblas
