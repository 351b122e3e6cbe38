#include "runtime/cublas/handle.hpp"

#include "runtime/cublas/standalone.hpp"
#include "runtime/memory/kept_buffers.hpp"
#include "runtime/memory/scratch.hpp"

namespace switchblas {

cublasStatus_t readHandle(cublasHandle_t handle, HandleState& state) {
  cublasStatus_t status = getStream(handle, &state.stream);
  if (status == CUBLAS_STATUS_SUCCESS) status = getPointerMode(handle, &state.pointerMode);
  if (status == CUBLAS_STATUS_SUCCESS) status = getMathMode(handle, &state.mathMode);
  // Only a hint, so a cuBLAS that cannot tell leaves it at 0.
  static const auto getTarget =
      SWITCHBLAS_REAL(cublasGetSmCountTarget, standalone::getSmCountTarget);
  if (status == CUBLAS_STATUS_SUCCESS) getTarget(handle, &state.smTarget);
  return status;
}

bool controlsFp64Emulation(cublasHandle_t handle) {
  // Spelt out, because the headers of cuBLAS 13.0 lack them. An absent one leaves its default.
  using GetInt = RealFunction<cublasStatus_t(cublasHandle_t, int*)>;
  static const RealFunction<cublasStatus_t(cublasHandle_t, int**)> getPointer(
      "cublasGetFixedPointEmulationMantissaBitCountPointer");
  static const GetInt getControl("cublasGetFixedPointEmulationMantissaControl");
  static const GetInt getMostBits("cublasGetFixedPointEmulationMaxMantissaBitCount");
  static const GetInt getOffset("cublasGetFixedPointEmulationMantissaBitOffset");
  static const GetInt getSpecialValues("cublasGetEmulationSpecialValuesSupport");
  const auto differs = [handle](const auto& get, auto usual) {
    auto value = usual;
    get(handle, &value);
    return value != usual;
  };
  constexpr int kAllSpecialValues = 0xffff;
  return differs(getPointer, static_cast<int*>(nullptr)) || differs(getControl, 0) ||
         differs(getMostBits, 0) || differs(getOffset, 0) ||
         differs(getSpecialValues, kAllSpecialValues);
}

cublasStatus_t createHandle(cublasHandle_t* handle, CublasCopy maker) {
  static const auto real = SWITCHBLAS_REAL(cublasCreate_v2, standalone::create);
  const cublasStatus_t status = real.in(maker)(handle);
  if (status != CUBLAS_STATUS_SUCCESS) return status;
  // An earlier handle at this address may have been destroyed behind our back.
  forgetWorkspace(*handle);
  noteMaker(*handle, maker);
  return status;
}

cublasStatus_t destroyHandle(cublasHandle_t handle) {
  static const auto real = SWITCHBLAS_REAL(cublasDestroy_v2, standalone::destroy);
  const auto destroy = real.in(makerOf(handle));
  // Afterwards another thread's new handle may have its address.
  forgetWorkspace(handle);
  noteMaker(handle, CublasCopy::usual);
  const std::vector<void*> kept = takeKeptBuffersOf(handle);
  // This waits for the device, as it must for cuBLAS's own workspace.
  const cublasStatus_t status = destroy(handle);
  for (void* buffer : kept) {
    const RelaxedCaptureMode relaxed;
    cudaFree(buffer);
  }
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
