// Handles are the real cuBLAS's, because its other routines receive them too. Their state is asked
// of it on every call, which is cheap and stays right whoever changed it. Only where cuBLAS is
// absent do we make handles ourselves, in standalone.hpp.
#pragma once

#include "runtime/cublas/loaded_copies.hpp"
#include "runtime/cublas/real_cublas.hpp"
#include "runtime/memory/workspace.hpp"

namespace switchblas {

struct HandleState {
  cudaStream_t stream = nullptr;
  cublasPointerMode_t pointerMode = CUBLAS_POINTER_MODE_HOST;
  cublasMath_t mathMode = CUBLAS_DEFAULT_MATH;
  int smTarget = 0;
};

cublasStatus_t readHandle(cublasHandle_t handle, HandleState& state);

// Whether the program steers cuBLAS's FP64 emulation on this handle, or reads back what it did.
bool controlsFp64Emulation(cublasHandle_t handle);
constexpr const char* kFp64EmulationReason = "controls of cuBLAS's FP64 emulation";

// Each does what cuBLAS's function of that name does.
cublasStatus_t createHandle(cublasHandle_t* handle, CublasCopy maker);
cublasStatus_t destroyHandle(cublasHandle_t handle);
cublasStatus_t setWorkspace(cublasHandle_t handle, void* data, size_t bytes);
cublasStatus_t setStream(cublasHandle_t handle, cudaStream_t stream);
cublasStatus_t getStream(cublasHandle_t handle, cudaStream_t* stream);
cublasStatus_t setPointerMode(cublasHandle_t handle, cublasPointerMode_t mode);
cublasStatus_t getPointerMode(cublasHandle_t handle, cublasPointerMode_t* mode);
cublasStatus_t setMathMode(cublasHandle_t handle, cublasMath_t mode);
cublasStatus_t getMathMode(cublasHandle_t handle, cublasMath_t* mode);

}  // namespace switchblas
