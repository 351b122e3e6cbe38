#include "runtime/cublas/standalone.hpp"

#include <cuda_runtime_api.h>

#include <array>

#include "core/scratch_layout.hpp"
#include "runtime/device.hpp"

namespace switchblas::standalone {
namespace {

Handle* own(cublasHandle_t handle) { return reinterpret_cast<Handle*>(handle); }

bool isAtMost(auto value, unsigned limit) { return static_cast<unsigned>(value) <= limit; }

cublasStatus_t set(cublasHandle_t handle, auto field, auto value, bool isValid) {
  if (handle == nullptr) return CUBLAS_STATUS_NOT_INITIALIZED;
  if (!isValid) return CUBLAS_STATUS_INVALID_VALUE;
  own(handle)->*field = value;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t get(cublasHandle_t handle, auto field, auto* value) {
  if (handle == nullptr) return CUBLAS_STATUS_NOT_INITIALIZED;
  if (value == nullptr) return CUBLAS_STATUS_INVALID_VALUE;
  *value = own(handle)->*field;
  return CUBLAS_STATUS_SUCCESS;
}

struct StatusText {
  cublasStatus_t status;
  const char* name;
  const char* words;
};

// Word for word as in cuBLAS, because programs search their logs for these.
StatusText textOf(cublasStatus_t status) {
#define SWITCHBLAS_STATUS(name, words) \
  StatusText { CUBLAS_STATUS_##name, "CUBLAS_STATUS_" #name, words }
  constexpr std::array kTexts{
      SWITCHBLAS_STATUS(SUCCESS, "success"),
      SWITCHBLAS_STATUS(NOT_INITIALIZED, "the library was not initialized"),
      SWITCHBLAS_STATUS(ALLOC_FAILED, "the resource allocation failed"),
      SWITCHBLAS_STATUS(INVALID_VALUE,
                        "an unsupported value or parameter was passed to the function"),
      SWITCHBLAS_STATUS(ARCH_MISMATCH,
                        "the function requires an architectural feature absent from the device"),
      SWITCHBLAS_STATUS(MAPPING_ERROR, "an access to GPU memory space failed"),
      SWITCHBLAS_STATUS(EXECUTION_FAILED, "the function failed to launch on the GPU"),
      SWITCHBLAS_STATUS(INTERNAL_ERROR, "an internal operation failed"),
      SWITCHBLAS_STATUS(NOT_SUPPORTED, "the requested functionality is not supported"),
      SWITCHBLAS_STATUS(LICENSE_ERROR, "the license check failed")};
#undef SWITCHBLAS_STATUS
  for (const StatusText& text : kTexts) {
    if (text.status == status) return text;
  }
  return {status, "unrecognized status", "unrecognized status"};
}

}  // namespace

cublasStatus_t create(cublasHandle_t* handle) {
  if (handle == nullptr) return CUBLAS_STATUS_INVALID_VALUE;
  const DeviceInfo* const device = currentDevice();
  if (device == nullptr) return CUBLAS_STATUS_NOT_INITIALIZED;
  *handle = reinterpret_cast<cublasHandle_t>(new Handle{.smCount = device->smCount});
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t destroy(cublasHandle_t handle) {
  if (handle == nullptr) return CUBLAS_STATUS_NOT_INITIALIZED;
  cudaDeviceSynchronize();
  delete own(handle);
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t checkWorkspace(cublasHandle_t handle, void* data, size_t) {
  if (handle == nullptr) return CUBLAS_STATUS_NOT_INITIALIZED;
  const bool aligned = reinterpret_cast<uintptr_t>(data) % kScratchAlignment == 0;
  return aligned ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}

cublasStatus_t setStream(cublasHandle_t handle, cudaStream_t stream) {
  return set(handle, &Handle::stream, stream, true);
}

cublasStatus_t getStream(cublasHandle_t handle, cudaStream_t* stream) {
  return get(handle, &Handle::stream, stream);
}

cublasStatus_t setPointerMode(cublasHandle_t handle, cublasPointerMode_t mode) {
  return set(handle, &Handle::pointerMode, mode, isAtMost(mode, CUBLAS_POINTER_MODE_DEVICE));
}

cublasStatus_t getPointerMode(cublasHandle_t handle, cublasPointerMode_t* mode) {
  return get(handle, &Handle::pointerMode, mode);
}

cublasStatus_t setMathMode(cublasHandle_t handle, cublasMath_t mode) {
  constexpr unsigned kModeAndFlag = 31;
  return set(handle, &Handle::mathMode, mode, isAtMost(mode, kModeAndFlag));
}

cublasStatus_t getMathMode(cublasHandle_t handle, cublasMath_t* mode) {
  return get(handle, &Handle::mathMode, mode);
}

cublasStatus_t setAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t mode) {
  return set(handle, &Handle::atomicsMode, mode, isAtMost(mode, CUBLAS_ATOMICS_ALLOWED));
}

cublasStatus_t getAtomicsMode(cublasHandle_t handle, cublasAtomicsMode_t* mode) {
  return get(handle, &Handle::atomicsMode, mode);
}

cublasStatus_t setSmCountTarget(cublasHandle_t handle, int target) {
  return set(handle, &Handle::smCountTarget, target,
             handle != nullptr && isAtMost(target, own(handle)->smCount));
}

cublasStatus_t getSmCountTarget(cublasHandle_t handle, int* target) {
  return get(handle, &Handle::smCountTarget, target);
}

cublasStatus_t setEmulationStrategy(cublasHandle_t handle, cublasEmulationStrategy_t strategy) {
  return set(handle, &Handle::emulationStrategy, strategy,
             isAtMost(strategy, CUBLAS_EMULATION_STRATEGY_EAGER));
}

cublasStatus_t getEmulationStrategy(cublasHandle_t handle, cublasEmulationStrategy_t* strategy) {
  return get(handle, &Handle::emulationStrategy, strategy);
}

cublasStatus_t getVersion(cublasHandle_t, int* version) {
  if (version == nullptr) return CUBLAS_STATUS_INVALID_VALUE;
  *version = CUBLAS_VERSION;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t getProperty(libraryPropertyType type, int* value) {
  if (value == nullptr || !isAtMost(type, PATCH_LEVEL)) return CUBLAS_STATUS_INVALID_VALUE;
  *value = std::array{CUBLAS_VER_MAJOR, CUBLAS_VER_MINOR, CUBLAS_VER_PATCH}[type];
  return CUBLAS_STATUS_SUCCESS;
}

const char* getStatusName(cublasStatus_t status) { return textOf(status).name; }
const char* getStatusString(cublasStatus_t status) { return textOf(status).words; }

}  // namespace switchblas::standalone
