// What the harness needs to call a cuBLAS or a switchblas that it has opened with dlopen.
#pragma once

#include <cublas_v2.h>

#include <string>

#include "core/operands.hpp"

namespace switchblas::harness {

// Throws if the library does not export `name`.
void* symbolOf(void* library, const std::string& name);

// Calls a function whose parameters have exactly the types of these arguments.
template <class... Arguments>
cublasStatus_t call(void* function, Arguments... arguments) {
  return reinterpret_cast<cublasStatus_t (*)(Arguments...)>(function)(arguments...);
}

// Throws CallRefused unless the status is success.
void require(cublasStatus_t status, const char* name);

// Of A, where B's differs.
cudaDataType_t cudaTypeOf(DataType type);

cublasComputeType_t computeTypeOf(const Problem& problem);

// With room for an imaginary part of 0.
union HostScalar {
  float f32[2];
  double f64[2];
  int32_t i32;
};

HostScalar hostScalar(const Scalar& scalar, DataType output);

inline cublasOperation_t operationOf(bool transposed) {
  return transposed ? CUBLAS_OP_T : CUBLAS_OP_N;
}

}  // namespace switchblas::harness
