#include "api/types.hpp"

#include <algorithm>
#include <array>

#include "runtime/cublas/later_names.h"

namespace switchblas {
namespace {

// In the order of DataType, up to its FP8 types.
constexpr std::array kCudaTypes{CUDA_R_16F, CUDA_R_16BF, CUDA_R_32F,
                                CUDA_R_64F, CUDA_R_8I,   CUDA_R_32I};

struct Combination {
  DataType scalar;
  DataType input;
  DataType output;

  bool operator==(const Combination&) const = default;
};

using enum DataType;
constexpr std::array<Combination, 9> kCovered{{{f32, f32, f32},
                                               {f32, bf16, bf16},
                                               {f32, f16, f16},
                                               {f32, bf16, f32},
                                               {f32, f16, f32},
                                               {f32, i8, f32},
                                               {f16, f16, f16},
                                               {f64, f64, f64},
                                               {i32, i8, i32}}};

enum class Rule : uint8_t {
  byMathMode,
  pedantic,
  fast,      // f32 inputs may lose bits
  emulated,  // they may not, whatever the math mode
};

struct Compute {
  std::optional<DataType> scalar;
  Rule rule = Rule::byMathMode;
};

// The headers of cuBLAS 13.0 lack its name.
constexpr int kCompute64fEmulated = 79;

Compute decode(cublasComputeType_t compute) {
  switch (static_cast<int>(compute)) {
    case CUBLAS_COMPUTE_16F:
      return {f16};
    case CUBLAS_COMPUTE_16F_PEDANTIC:
      return {f16, Rule::pedantic};
    case CUBLAS_COMPUTE_32F:
      return {f32};
    case CUBLAS_COMPUTE_32F_PEDANTIC:
      return {f32, Rule::pedantic};
    case CUBLAS_COMPUTE_32F_FAST_16F:
    case CUBLAS_COMPUTE_32F_FAST_16BF:
    case CUBLAS_COMPUTE_32F_FAST_TF32:
      return {f32, Rule::fast};
    case CUBLAS_COMPUTE_32F_EMULATED_16BFX9:
      return {f32, Rule::emulated};
    case CUBLAS_COMPUTE_64F:
    case kCompute64fEmulated:
      return {f64};
    case CUBLAS_COMPUTE_64F_PEDANTIC:
      return {f64, Rule::pedantic};
    case CUBLAS_COMPUTE_32I:
      return {i32};
    case CUBLAS_COMPUTE_32I_PEDANTIC:
      return {i32, Rule::pedantic};
    default:
      return {dataTypeOf(static_cast<cudaDataType>(compute))};
  }
}

bool isComplex(cudaDataType type) { return type == CUDA_C_32F || type == CUDA_C_64F; }

std::optional<DataType> fp8PairOf(cudaDataType a, cudaDataType b) {
  if (a == CUDA_R_8F_E4M3 && b == CUDA_R_8F_E4M3) return e4m3;
  if (a == CUDA_R_8F_E4M3 && b == CUDA_R_8F_E5M2) return e4m3E5m2;
  if (a == CUDA_R_8F_E5M2 && b == CUDA_R_8F_E4M3) return e5m2E4m3;
  return std::nullopt;
}

Scalar scalarAt(const void* address, DataType type, bool onDevice) {
  if (onDevice) return {.onDevice = address};
  switch (type) {
    case f16:
      return {__half2float(*static_cast<const __half*>(address))};
    case f64:
      return {*static_cast<const double*>(address)};
    case i32:
      return {static_cast<double>(*static_cast<const int32_t*>(address))};
    default:
      return {*static_cast<const float*>(address)};
  }
}

// The types of the parts, if A, B and C all have one complex floating-point type.
std::optional<CallTypes> partTypesOf(const CallTypes& types) {
  if (!isComplex(types.c) || types.a != types.c || types.b != types.c) return std::nullopt;
  const cudaDataType part = types.c == CUDA_C_32F ? CUDA_R_32F : CUDA_R_64F;
  const bool isOldStyle = static_cast<int>(types.compute) == static_cast<int>(types.c);
  return CallTypes{part, part, part,
                   isOldStyle ? static_cast<cublasComputeType_t>(part) : types.compute};
}

}  // namespace

std::optional<DataType> dataTypeOf(cudaDataType type) {
  const auto* found = std::ranges::find(kCudaTypes, type);
  if (found == kCudaTypes.end()) return std::nullopt;
  return static_cast<DataType>(found - kCudaTypes.begin());
}

cudaDataType cudaTypeOf(DataType type) {
  if (isFp8(type)) return type == e5m2E4m3 ? CUDA_R_8F_E5M2 : CUDA_R_8F_E4M3;
  return kCudaTypes.at(static_cast<size_t>(type));
}

const char* setTypes(Call& call, const CallTypes& given) {
  const std::optional<CallTypes> parts = partTypesOf(given);
  const CallTypes& types = parts ? *parts : given;
  const std::optional<DataType> scalar = decode(types.compute).scalar;
  const std::optional<DataType> input = dataTypeOf(types.a);
  const std::optional<DataType> output = dataTypeOf(types.c);
  if (!scalar || !input || !output || types.a != types.b ||
      std::ranges::find(kCovered, Combination{*scalar, *input, *output}) == kCovered.end()) {
    if (isComplex(types.c)) return "complex types";
    return "types that no kernel covers";
  }
  call.problem.input = *input;
  call.problem.output = *output;
  call.operands.scalarType = *scalar;
  if (parts) call.problem.form = Form::complex;
  return nullptr;
}

const char* setLtTypes(Call& call, const CallTypes& types) {
  if (isComplex(types.c)) return "complex types";
  const std::optional<DataType> input = fp8PairOf(types.a, types.b);
  if (!input) return setTypes(call, types);
  if (isFp8(types.c)) return "FP8 output without a 16-bit C";
  const std::optional<DataType> output = dataTypeOf(types.c);
  if (types.compute != CUBLAS_COMPUTE_32F || (output != bf16 && output != f16 && output != f32)) {
    return "FP8 with types that no kernel covers";
  }
  if (call.problem.layout != Layout::tn) return "FP8 in a layout other than TN";
  call.problem.input = *input;
  call.problem.output = *output;
  call.operands.scalarType = f32;
  return nullptr;
}

double flopsOf(Problem sizes, const CallTypes& types) {
  if (isComplex(types.c)) sizes.form = Form::complex;
  return flopsOf(sizes);
}

Precision precisionOf(DataType input, cublasComputeType_t compute, cublasMath_t mathMode,
                      const Settings& settings) {
  constexpr int kModeMask = 0xf;  // a flag lies above it
  const int mode = mathMode & kModeMask;
  const Rule rule = decode(compute).rule;
  if (rule == Rule::pedantic || mode == CUBLAS_PEDANTIC_MATH) return Precision::native;
  if (input != f32) return Precision::standard;
  const bool fastMode = mode == CUBLAS_TENSOR_OP_MATH || mode == CUBLAS_TF32_TENSOR_OP_MATH;
  const bool asked = rule == Rule::fast || (rule == Rule::byMathMode && fastMode);
  // To ask for emulation is to ask for FP32's accuracy, which the environment cannot take away.
  const bool emulates = rule == Rule::emulated || (rule == Rule::byMathMode &&
                                                   (mode & CUBLAS_FP32_EMULATED_BF16X9_MATH) != 0);
  if (!emulates && settings.tf32Override.value_or(asked)) return Precision::tf32;
  return settings.nativeFp32 ? Precision::native : Precision::standard;
}

Precision ltPrecisionOf(DataType input, cublasComputeType_t compute, bool fastAccumulation,
                        const Settings& settings) {
  if (isFp8(input) && fastAccumulation) return Precision::fastSums;
  return precisionOf(input, compute, CUBLAS_DEFAULT_MATH, settings);
}

bool breaksIntegerAlignment(const Call& call) {
  const auto isOdd = [](const Matrix& matrix) {
    return matrix.ld % 4 != 0 || reinterpret_cast<uintptr_t>(matrix.data) % 4 != 0;
  };
  return call.problem.output == i32 && call.problem.k > 0 &&
         (isOdd(call.operands.a) || isOdd(call.operands.b));
}

void setScalars(Call& call, const void* alpha, const void* beta, bool onDevice) {
  const DataType type = call.operands.scalarType;
  call.operands.alpha = scalarAt(alpha, type, onDevice);
  call.operands.beta = scalarAt(beta, type, onDevice);
  if (call.problem.form != Form::complex || onDevice) return;
  const auto imaginaryPartOf = [type](const void* scalar) {
    return scalarAt(static_cast<const char*>(scalar) + sizeOf(type), type, false).value;
  };
  if (!call.hasRealAlpha) call.imaginaryAlpha = imaginaryPartOf(alpha);
  if (!call.hasRealBeta) call.imaginaryBeta = imaginaryPartOf(beta);
}

}  // namespace switchblas
