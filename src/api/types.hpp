// cuBLAS's type table and its rules of precision, shared by all entry points.
#pragma once

#include <cublas_v2.h>

#include <optional>

#include "core/call.hpp"
#include "runtime/settings.hpp"

namespace switchblas {

struct CallTypes {
  cudaDataType a;
  cudaDataType b;
  cudaDataType c;
  cublasComputeType_t compute;  // or, from old C callers, a cudaDataType
};

constexpr bool isFp8(cudaDataType type) { return type == CUDA_R_8F_E4M3 || type == CUDA_R_8F_E5M2; }

std::optional<DataType> dataTypeOf(cudaDataType type);
cudaDataType cudaTypeOf(DataType type);  // that of A, where A and B differ

// Sets the call's input, output and scalar types, and its form if they are complex. Returns why no
// kernel covers them, or null.
const char* setTypes(Call& call, const CallTypes& types);

// setTypes() for cublasLtMatmul, which alone takes FP8 and whose complex calls are not served. The
// call must have its layout.
const char* setLtTypes(Call& call, const CallTypes& types);

// Operations of a product that may be of types that a Problem cannot describe.
double flopsOf(Problem sizes, const CallTypes& types);

Precision precisionOf(DataType input, cublasComputeType_t compute, cublasMath_t mathMode,
                      const Settings& settings);

Precision ltPrecisionOf(DataType input, cublasComputeType_t compute, bool fastAccumulation,
                        const Settings& settings);

// cuBLAS multiplies into int32 only if every column of A and B starts on a 4-byte boundary.
bool breaksIntegerAlignment(const Call& call);
constexpr const char* kIntegerAlignmentReason = "int8 inputs that are not 4-byte aligned";

// After setTypes(). Host scalars are read now.
void setScalars(Call& call, const void* alpha, const void* beta, bool onDevice);

constexpr bool isOperation(cublasOperation_t operation) {
  return operation == CUBLAS_OP_N || operation == CUBLAS_OP_T || operation == CUBLAS_OP_C;
}

template <class Element>
constexpr cudaDataType cudaTypeOf() {
  if (std::is_same_v<Element, __half>) return CUDA_R_16F;
  if (std::is_same_v<Element, __nv_bfloat16>) return CUDA_R_16BF;
  if (std::is_same_v<Element, float>) return CUDA_R_32F;
  if (std::is_same_v<Element, double>) return CUDA_R_64F;
  return std::is_same_v<Element, cuComplex> ? CUDA_C_32F : CUDA_C_64F;
}

// The types of an entry point that has them in its name. It computes in the type of its scalars.
template <class Scale, class In = Scale, class Out = In>
constexpr CallTypes typesOf() {
  return {cudaTypeOf<In>(), cudaTypeOf<In>(), cudaTypeOf<Out>(),
          static_cast<cublasComputeType_t>(cudaTypeOf<Scale>())};
}

}  // namespace switchblas
