// Elements of a type known only at run time, as doubles. The harness's kernels share nothing with
// the kernels that they judge.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <algorithm>

#include "core/integer_math.hpp"
#include "core/operands.hpp"
#include "tools/harness/fill.hpp"
#include "tools/harness/operations.hpp"

namespace switchblas::harness {

constexpr int kThreads = 256;

// For kernels that stride over `count` items.
inline unsigned blocksFor(int64_t count, int itemsPerBlock = kThreads) {
  return static_cast<unsigned>(std::clamp<int64_t>(ceilDiv(count, itemsPerBlock), 1, 8192));
}

__device__ inline int64_t firstIndex() { return int64_t{blockIdx.x} * kThreads + threadIdx.x; }
__device__ inline int64_t indexStride() { return int64_t{gridDim.x} * kThreads; }

struct Position {
  int64_t row = 0;
  int64_t column = 0;
  int64_t batch = 0;
};

__device__ inline Position positionOf(int64_t index, Extent extent) {
  if (index < extent.rows) return {index};
  const int64_t column = index / extent.rows;
  return {index % extent.rows, column % extent.columns, column / extent.columns};
}

__device__ inline void* addressOf(const Matrix& matrix, DataType type, Position at,
                                  bool pointerArrays = false) {
  const void* base =
      pointerArrays ? static_cast<const void* const*>(matrix.data)[at.batch] : matrix.data;
  const int64_t index = matrix.offset + at.row + at.column * matrix.ld +
                        (pointerArrays ? 0 : at.batch * matrix.batchStride);
  return static_cast<char*>(const_cast<void*>(base)) + index * sizeOf(type);
}

__device__ inline __nv_fp8_interpretation_t formatOf(DataType fp8) {
  return fp8 == DataType::e5m2E4m3 ? __NV_E5M2 : __NV_E4M3;
}

__device__ inline double load(const void* address, DataType type) {
  if (isFp8(type)) {
    return __half2float(
        __nv_cvt_fp8_to_halfraw(*static_cast<const uint8_t*>(address), formatOf(type)));
  }
  switch (type) {
    case DataType::f16:
      return __half2float(*static_cast<const __half*>(address));
    case DataType::bf16:
      return __bfloat162float(*static_cast<const __nv_bfloat16*>(address));
    case DataType::f32:
      return *static_cast<const float*>(address);
    case DataType::f64:
      return *static_cast<const double*>(address);
    case DataType::i8:
      return *static_cast<const int8_t*>(address);
    default:
      return *static_cast<const int32_t*>(address);
  }
}

__device__ inline void store(void* address, DataType type, double value) {
  if (isFp8(type)) {
    *static_cast<uint8_t*>(address) =
        __nv_cvt_float_to_fp8(static_cast<float>(value), __NV_SATFINITE, formatOf(type));
    return;
  }
  switch (type) {
    case DataType::f16:
      *static_cast<__half*>(address) = __float2half_rn(static_cast<float>(value));
      break;
    case DataType::bf16:
      *static_cast<__nv_bfloat16*>(address) = __float2bfloat16_rn(static_cast<float>(value));
      break;
    case DataType::f32:
      *static_cast<float*>(address) = static_cast<float>(value);
      break;
    case DataType::f64:
      *static_cast<double*>(address) = value;
      break;
    case DataType::i8:
      *static_cast<int8_t*>(address) = static_cast<int8_t>(__double2int_rn(value));
      break;
    default:
      *static_cast<int32_t*>(address) = __double2int_rn(value);
  }
}

__device__ inline void setBytes(void* address, DataType type, uint8_t byte) {
  for (int i = 0; i < sizeOf(type); ++i) static_cast<uint8_t*>(address)[i] = byte;
}

__device__ inline double roundTo(DataType type, double value) {
  alignas(double) char element[sizeof(double)];
  store(element, type, value);
  return load(element, type);
}

__device__ inline double activate(double x, Activation activation) {
  if (activation == Activation::relu) return x < 0 ? 0 : x;
  if (activation == Activation::none) return x;
  return 0.5 * x * (1 + tanh(0.7978845608028654 * (x + 0.044715 * x * x * x)));
}

// Element `at` of op(A) and of op(B).
__device__ inline double loadA(const Problem& problem, const Operands& operands, Position at) {
  if (transposesA(problem.layout)) at = {at.column, at.row, at.batch};
  return load(addressOf(operands.a, problem.input, at, problem.pointerArrays), problem.input);
}

__device__ inline double loadB(const Problem& problem, const Operands& operands, Position at) {
  if (transposesB(problem.layout)) at = {at.column, at.row, at.batch};
  return load(addressOf(operands.b, problem.input, at, problem.pointerArrays),
              elementTypeOfB(problem.input));
}

// One part of element `at` of op(matrix), which is complex.
__device__ inline double loadPart(const Problem& p, const Matrix& matrix, Position at,
                                  bool transposed, bool conjugated, int64_t part) {
  if (transposed) at = {at.column, at.row, at.batch};
  const double value = load(
      addressOf(asReal(matrix), p.input, {2 * at.row + part, at.column, at.batch}, p.pointerArrays),
      p.input);
  return conjugated && part == 1 ? -value : value;
}

// A complex product is a real one of twice the m and k. There an element of op(A) is the block
// [re -im; im re], and one of op(B) a column of its parts.
__device__ inline double loadRealA(const Problem& p, const Operands& operands, Position at) {
  if (p.form != Form::complex) return loadA(p, operands, at);
  const double part =
      loadPart(p, operands.a, {at.row / 2, at.column / 2, at.batch}, transposesA(p.layout),
               conjugatesA(p.conjugated), (at.row + at.column) % 2);
  return at.row % 2 < at.column % 2 ? -part : part;
}

__device__ inline double loadRealB(const Problem& p, const Operands& operands, Position at) {
  if (p.form != Form::complex) return loadB(p, operands, at);
  return loadPart(p, operands.b, {at.row / 2, at.column, at.batch}, transposesB(p.layout),
                  conjugatesB(p.conjugated), at.row % 2);
}

// TRSM's equation for one unknown. Its terms have a factor of op(T), and an unknown of D.
struct Equation {
  const Problem& problem;
  const Operands& operands;
  Position at;

  __device__ bool isLeft() const { return problem.side == Side::left; }
  __device__ int64_t ownTerm() const { return isLeft() ? at.row : at.column; }

  // The terms that lie in the triangle, the unknown's own included.
  __device__ bool isForward() const {
    const bool transposed = isLeft() ? transposesA(problem.layout) : transposesB(problem.layout);
    return ((problem.triangle == Triangle::lower) != transposed) == isLeft();
  }
  __device__ int64_t firstTerm() const { return isForward() ? 0 : ownTerm(); }
  __device__ int64_t endOfTerms() const { return isForward() ? ownTerm() + 1 : problem.k; }

  __device__ double factor(int64_t term) const {
    if (term == ownTerm() && problem.unitDiagonal) return 1;
    return isLeft() ? loadA(problem, operands, {at.row, term})
                    : loadB(problem, operands, {term, at.column});
  }
  __device__ double unknown(int64_t term) const {
    const Position in = isLeft() ? Position{term, at.column} : Position{at.row, term};
    return load(addressOf(operands.d, problem.output, in), problem.output);
  }
};

// What the FP8 scales multiply element `at` of the product by, unless they are inBlocks.
__device__ inline double scaleOf(const Operands& operands, Position at) {
  const auto factor = [](const Scale& scale, int64_t index) -> double {
    return scale.data == nullptr || scale.inBlocks ? 1 : scale.data[scale.isVector ? index : 0];
  };
  return factor(operands.scaleA, at.row) * factor(operands.scaleB, at.column);
}

// What those that are inBlocks multiply its term at `depth` along k by.
__device__ inline double blockScaleOf(const Problem& problem, const Operands& operands, Position at,
                                      int64_t depth) {
  const auto factor = [&](const Scale& scale, int64_t line, int64_t lines) -> double {
    if (!scale.inBlocks) return 1;
    const int64_t blocks = roundUp(ceilDiv(problem.k, 128), 4);
    return scale
        .data[scale.isVector ? line + depth / 128 * lines : depth / 128 + line / 128 * blocks];
  };
  return factor(operands.scaleA, at.row, problem.m) * factor(operands.scaleB, at.column, problem.n);
}

// 64 well-mixed bits for each key: the SplitMix64 generator, addressed by position.
__device__ inline uint64_t randomBits(uint64_t key) {
  uint64_t bits = (key + 1) * 0x9E3779B97F4A7C15;
  bits = (bits ^ (bits >> 30)) * 0xBF58476D1CE4E5B9;
  bits = (bits ^ (bits >> 27)) * 0x94D049BB133111EB;
  return bits ^ (bits >> 31);
}

}  // namespace switchblas::harness
