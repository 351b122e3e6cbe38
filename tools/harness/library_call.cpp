#include "tools/harness/library_call.hpp"

#include <dlfcn.h>

#include <array>

#include "tools/harness/blas_library.hpp"

namespace switchblas::harness {

void* symbolOf(void* library, const std::string& name) {
  if (void* address = dlsym(library, name.c_str())) return address;
  throw std::runtime_error(std::string("cannot call ") + dlerror());
}

void require(cublasStatus_t status, const char* name) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  const bool unsupported = status == CUBLAS_STATUS_NOT_SUPPORTED;
  throw CallRefused(std::string(name) + " returned " +
                    (unsupported ? "NOT_SUPPORTED" : "status " + std::to_string(status)));
}

cudaDataType_t cudaTypeOf(DataType type) {
  constexpr std::array kTypes{CUDA_R_16F, CUDA_R_16BF,    CUDA_R_32F,     CUDA_R_64F,    CUDA_R_8I,
                              CUDA_R_32I, CUDA_R_8F_E4M3, CUDA_R_8F_E4M3, CUDA_R_8F_E5M2};
  return kTypes.at(static_cast<size_t>(type));
}

cublasComputeType_t computeTypeOf(const Problem& problem) {
  const bool native = problem.precision == Precision::native;
  if (problem.output == DataType::i32) {
    return native ? CUBLAS_COMPUTE_32I_PEDANTIC : CUBLAS_COMPUTE_32I;
  }
  if (problem.output == DataType::f64) {
    return native ? CUBLAS_COMPUTE_64F_PEDANTIC : CUBLAS_COMPUTE_64F;
  }
  if (problem.precision == Precision::tf32) return CUBLAS_COMPUTE_32F_FAST_TF32;
  return native ? CUBLAS_COMPUTE_32F_PEDANTIC : CUBLAS_COMPUTE_32F;
}

HostScalar hostScalar(const Scalar& scalar, DataType output) {
  if (output == DataType::f64) return {.f64 = {scalar.value, 0}};
  if (output == DataType::i32) return {.i32 = static_cast<int32_t>(scalar.value)};
  return {.f32 = {static_cast<float>(scalar.value), 0}};
}

}  // namespace switchblas::harness
