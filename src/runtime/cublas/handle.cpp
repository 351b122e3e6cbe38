#include "runtime/cublas/handle.hpp"

#include "runtime/cublas/standalone.hpp"
#include "runtime/memory/scratch.hpp"

namespace switchblas {

cublasStatus_t readHandle(cublasHandle_t handle, HandleState& state) {
  cublasStatus_t status = getStream(handle, &state.stream);
  if (status == CUBLAS_STATUS_SUCCESS) status = getPointerMode(handle, &state.pointerMode);
  if (status == CUBLAS_STATUS_SUCCESS) status = getMathMode(handle, &state.mathMode);
  return status;
}

cublasStatus_t createHandle(cublasHandle_t* handle) {
  static const auto real = SWITCHBLAS_REAL(cublasCreate_v2, standalone::create);
  const cublasStatus_t status = real(handle);
  // An earlier handle at this address may have been destroyed behind our back.
  if (status == CUBLAS_STATUS_SUCCESS) forgetWorkspace(*handle);
  return status;
}

cublasStatus_t destroyHandle(cublasHandle_t handle) {
  static const auto real = SWITCHBLAS_REAL(cublasDestroy_v2, standalone::destroy);
  forgetWorkspace(handle);
  const cublasStatus_t status = real(handle);
  releaseIdleScratch();
  return status;
}

cublasStatus_t setWorkspace(cublasHandle_t handle, void* data, size_t bytes) {
  static const auto real = SWITCHBLAS_REAL(cublasSetWorkspace_v2, standalone::checkWorkspace);
  const cublasStatus_t status = real(handle, data, bytes);
  cudaStream_t stream = nullptr;
  if (status == CUBLAS_STATUS_SUCCESS && getStream(handle, &stream) == CUBLAS_STATUS_SUCCESS) {
    noteWorkspace(handle, stream, usableWorkspace(data, bytes));
  }
  return status;
}

cublasStatus_t setStream(cublasHandle_t handle, cudaStream_t stream) {
  static const auto real = SWITCHBLAS_REAL(cublasSetStream_v2, standalone::setStream);
  forgetWorkspace(handle);
  return real(handle, stream);
}

cublasStatus_t getStream(cublasHandle_t handle, cudaStream_t* stream) {
  static const auto real = SWITCHBLAS_REAL(cublasGetStream_v2, standalone::getStream);
  return real(handle, stream);
}

cublasStatus_t setPointerMode(cublasHandle_t handle, cublasPointerMode_t mode) {
  static const auto real = SWITCHBLAS_REAL(cublasSetPointerMode_v2, standalone::setPointerMode);
  return real(handle, mode);
}

cublasStatus_t getPointerMode(cublasHandle_t handle, cublasPointerMode_t* mode) {
  static const auto real = SWITCHBLAS_REAL(cublasGetPointerMode_v2, standalone::getPointerMode);
  return real(handle, mode);
}

cublasStatus_t setMathMode(cublasHandle_t handle, cublasMath_t mode) {
  static const auto real = SWITCHBLAS_REAL(cublasSetMathMode, standalone::setMathMode);
  return real(handle, mode);
}

cublasStatus_t getMathMode(cublasHandle_t handle, cublasMath_t* mode) {
  static const auto real = SWITCHBLAS_REAL(cublasGetMathMode, standalone::getMathMode);
  return real(handle, mode);
}

}  // namespace switchblas
