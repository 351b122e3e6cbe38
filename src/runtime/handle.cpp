#include "runtime/handle.hpp"

#include <cuda_runtime_api.h>

#include "core/scratch_layout.hpp"
#include "runtime/device.hpp"
#include "runtime/scratch.hpp"

namespace switchblas {
namespace {

// Without cuBLAS, a handle points to a HandleState.
namespace own {

HandleState* stateOf(cublasHandle_t handle) { return reinterpret_cast<HandleState*>(handle); }

cublasStatus_t create(cublasHandle_t* handle) {
  if (handle == nullptr) return CUBLAS_STATUS_INVALID_VALUE;
  if (currentDevice() == nullptr) return CUBLAS_STATUS_NOT_INITIALIZED;
  *handle = reinterpret_cast<cublasHandle_t>(new HandleState);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t destroy(cublasHandle_t handle) {
  if (handle == nullptr) return CUBLAS_STATUS_NOT_INITIALIZED;
  cudaDeviceSynchronize();
  delete stateOf(handle);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t checkWorkspace(cublasHandle_t handle, void* data, size_t) {
  if (handle == nullptr) return CUBLAS_STATUS_NOT_INITIALIZED;
  const bool aligned = reinterpret_cast<uintptr_t>(data) % kScratchAlignment == 0;
  return aligned ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}

bool isValid(cudaStream_t) { return true; }
bool isValid(cublasPointerMode_t mode) { return static_cast<unsigned>(mode) <= 1; }
bool isValid(cublasMath_t mode) { return static_cast<unsigned>(mode) < 32; }

template <auto kField, class Value>
cublasStatus_t set(cublasHandle_t handle, Value value) {
  if (handle == nullptr) return CUBLAS_STATUS_NOT_INITIALIZED;
  if (!isValid(value)) return CUBLAS_STATUS_INVALID_VALUE;
  stateOf(handle)->*kField = value;
  return CUBLAS_STATUS_SUCCESS;
}

template <auto kField, class Value>
cublasStatus_t get(cublasHandle_t handle, Value* value) {
  if (handle == nullptr) return CUBLAS_STATUS_NOT_INITIALIZED;
  if (value == nullptr) return CUBLAS_STATUS_INVALID_VALUE;
  *value = stateOf(handle)->*kField;
  return CUBLAS_STATUS_SUCCESS;
}

}  // namespace own
}  // namespace

cublasStatus_t readHandle(cublasHandle_t handle, HandleState& state) {
  cublasStatus_t status = getStream(handle, &state.stream);
  if (status == CUBLAS_STATUS_SUCCESS) status = getPointerMode(handle, &state.pointerMode);
  if (status == CUBLAS_STATUS_SUCCESS) status = getMathMode(handle, &state.mathMode);
  return status;
}

cublasStatus_t createHandle(cublasHandle_t* handle) {
  static const auto real = SWITCHBLAS_REAL(cublasCreate_v2, own::create);
  const cublasStatus_t status = real(handle);
  // An earlier handle at this address may have been destroyed behind our back.
  if (status == CUBLAS_STATUS_SUCCESS) forgetWorkspace(*handle);
  return status;
}

cublasStatus_t destroyHandle(cublasHandle_t handle) {
  static const auto real = SWITCHBLAS_REAL(cublasDestroy_v2, own::destroy);
  forgetWorkspace(handle);
  const cublasStatus_t status = real(handle);
  releaseIdleScratch();
  return status;
}

cublasStatus_t setWorkspace(cublasHandle_t handle, void* data, size_t bytes) {
  static const auto real = SWITCHBLAS_REAL(cublasSetWorkspace_v2, own::checkWorkspace);
  const cublasStatus_t status = real(handle, data, bytes);
  cudaStream_t stream = nullptr;
  if (status == CUBLAS_STATUS_SUCCESS && getStream(handle, &stream) == CUBLAS_STATUS_SUCCESS) {
    noteWorkspace(handle, stream, usableWorkspace(data, bytes));
  }
  return status;
}

cublasStatus_t setStream(cublasHandle_t handle, cudaStream_t stream) {
  static const auto real = SWITCHBLAS_REAL(cublasSetStream_v2, own::set<&HandleState::stream>);
  forgetWorkspace(handle);
  return real(handle, stream);
}

cublasStatus_t getStream(cublasHandle_t handle, cudaStream_t* stream) {
  static const auto real = SWITCHBLAS_REAL(cublasGetStream_v2, own::get<&HandleState::stream>);
  return real(handle, stream);
}

cublasStatus_t setPointerMode(cublasHandle_t handle, cublasPointerMode_t mode) {
  static const auto real =
      SWITCHBLAS_REAL(cublasSetPointerMode_v2, own::set<&HandleState::pointerMode>);
  return real(handle, mode);
}

cublasStatus_t getPointerMode(cublasHandle_t handle, cublasPointerMode_t* mode) {
  static const auto real =
      SWITCHBLAS_REAL(cublasGetPointerMode_v2, own::get<&HandleState::pointerMode>);
  return real(handle, mode);
}

cublasStatus_t setMathMode(cublasHandle_t handle, cublasMath_t mode) {
  static const auto real = SWITCHBLAS_REAL(cublasSetMathMode, own::set<&HandleState::mathMode>);
  return real(handle, mode);
}

cublasStatus_t getMathMode(cublasHandle_t handle, cublasMath_t* mode) {
  static const auto real = SWITCHBLAS_REAL(cublasGetMathMode, own::get<&HandleState::mathMode>);
  return real(handle, mode);
}

}  // namespace switchblas
