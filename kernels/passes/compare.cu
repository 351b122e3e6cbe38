// A thread takes one element at a time, and types are run-time values: these passes are for
// checking, not for speed. They use none of the GEMM kernels' arithmetic.
#include <cuda_fp8.h>

#include <algorithm>

#include "kernels/parts/element.cuh"
#include "kernels/passes/compare.hpp"
#include "kernels/ptx/grid.cuh"

namespace switchblas {
namespace {

constexpr int kThreads = 256;

struct Place {
  int64_t row;
  int64_t column;
  int64_t batch;
};

// Calls `visit` with each element's index in a packed copy, and its place in D.
template <class Visit>
__device__ void forEachElement(const Problem& problem, Visit visit) {
  ptx::awaitPriorKernels();
  for (int64_t index = int64_t{blockIdx.x} * kThreads + threadIdx.x;
       index < problem.m * problem.n * problem.batch; index += int64_t{gridDim.x} * kThreads) {
    const int64_t line = index / problem.m;
    visit(index, Place{index % problem.m, line % problem.n, line / problem.n});
  }
}

__device__ const char* addressOf(const Matrix& matrix, DataType type, Place at,
                                 const Problem& problem) {
  const int64_t index = matrix.offset + at.row + at.column * matrix.ld;
  return problem.pointerArrays
             ? static_cast<const char* const*>(matrix.data)[at.batch] + index * sizeOf(type)
             : static_cast<const char*>(matrix.data) +
                   (index + at.batch * matrix.batchStride) * sizeOf(type);
}

// A mixed FP8 type stands for its first half.
__device__ double numberAt(const void* data, DataType type, int64_t index = 0) {
  if (type == DataType::f16) return __half2float(static_cast<const __half*>(data)[index]);
  if (type == DataType::bf16) return float{static_cast<const __nv_bfloat16*>(data)[index]};
  if (type == DataType::f32) return static_cast<const float*>(data)[index];
  if (type == DataType::f64) return static_cast<const double*>(data)[index];
  if (type == DataType::i8) return static_cast<const int8_t*>(data)[index];
  if (type == DataType::i32) return static_cast<const int32_t*>(data)[index];
  return __half2float(__nv_cvt_fp8_to_halfraw(static_cast<const uint8_t*>(data)[index],
                                              type == DataType::e5m2E4m3 ? __NV_E5M2 : __NV_E4M3));
}

__device__ DataType typeOfB(DataType input) {
  if (!isFp8(input)) return input;
  return input == DataType::e4m3E5m2 ? DataType::e5m2E4m3 : DataType::e4m3;
}

__device__ double sizeOfScalar(const Scalar& scalar, DataType type) {
  return fabs(scalar.onDevice == nullptr ? scalar.value : numberAt(scalar.onDevice, type));
}

__device__ double sizeOfScale(const Scale& scale, int64_t index) {
  return scale.data == nullptr ? 1 : fabs(scale.data[scale.isVector ? index : 0]);
}

// What Tolerance's shares are shares of.
struct Terms {
  double magnitude = 0;
  double peak = 0;
};

__device__ Terms termsOfProduct(const Problem& p, const Operands& o, Place at) {
  const double factor = sizeOfScalar(o.alpha, o.scalarType) * sizeOfScale(o.scaleA, at.row) *
                        sizeOfScale(o.scaleB, at.column);
  if (factor == 0) return {};
  const bool transA = transposesA(p.layout);
  const bool transB = transposesB(p.layout);
  const char* a = addressOf(o.a, p.input, {transA ? 0 : at.row, transA ? at.row : 0, at.batch}, p);
  const char* b =
      addressOf(o.b, p.input, {transB ? at.column : 0, transB ? 0 : at.column, at.batch}, p);
  Terms terms;
  double sum = 0;
  for (int64_t i = 0; i < p.k; ++i) {
    const double product = numberAt(a, p.input, transA ? i : i * o.a.ld) *
                           numberAt(b, typeOfB(p.input), transB ? i * o.b.ld : i);
    sum += product;
    terms = {terms.magnitude + fabs(product), fmax(terms.peak, fabs(sum))};
  }
  return {factor * terms.magnitude, factor * terms.peak};
}

// |beta| |C| + |bias|. `old` is what this element of D held before the call.
__device__ double sizeOfAddends(const Problem& p, const Operands& o, Place at, double old) {
  double size = sizeOfScalar(o.beta, o.scalarType);
  if (size != 0) {
    size *= fabs(o.c.data == o.d.data ? old : numberAt(addressOf(o.c, p.output, at, p), p.output));
  }
  if (o.bias.data == nullptr) return size;
  const int64_t index = at.batch * o.bias.batchStride + (o.bias.perColumn ? at.column : at.row);
  return size + fabs(numberAt(o.bias.data, o.bias.type, index));
}

__global__ void __launch_bounds__(kThreads)
    copyOfD(const __grid_constant__ GemmArgs args, Towards target, char* packed) {
  const Problem& problem = args.problem;
  const int size = sizeOf(problem.output);
  forEachElement(problem, [&](int64_t index, Place at) {
    char* const inD = const_cast<char*>(addressOf(args.operands.d, problem.output, at, problem));
    char* const inCopy = packed + index * size;
    const auto* from = reinterpret_cast<const uint16_t*>(target == Towards::d ? inCopy : inD);
    auto* to = reinterpret_cast<uint16_t*>(target == Towards::d ? inD : inCopy);
    for (int half = 0; half < size / 2; ++half) to[half] = from[half];
  });
}

__global__ void __launch_bounds__(kThreads)
    compare(const __grid_constant__ GemmArgs args, const __grid_constant__ Comparison comparison) {
  const Problem& p = args.problem;
  const Tolerance& tolerance = comparison.tolerance;
  forEachElement(p, [&](int64_t index, Place at) {
    const double found = numberAt(addressOf(args.operands.d, p.output, at, p), p.output);
    const double expected = numberAt(comparison.expected, p.output, index);
    if (found == expected || (isnan(found) && isnan(expected))) return;
    const auto clamped = [&](double x) { return isinf(x) ? copysign(tolerance.largest, x) : x; };
    const double error = fabs(clamped(found) - clamped(expected));
    // No term is smaller than the result, so most elements pass without a walk along k.
    const double least = fmin(fabs(clamped(found)), fabs(clamped(expected)));
    if (error <= (tolerance.ofMagnitude + tolerance.ofPeak) * least + tolerance.absolute) return;

    const Terms terms = termsOfProduct(p, args.operands, at);
    const double addends =
        sizeOfAddends(p, args.operands, at, numberAt(comparison.before, p.output, index));
    const double bound = tolerance.ofMagnitude * (terms.magnitude + addends) +
                         tolerance.ofPeak * (terms.peak + addends) + tolerance.absolute;
    // Where terms overflow, the order of the sum decides between Inf and NaN.
    const bool overflows = !(terms.magnitude + addends <= tolerance.largest);
    if (overflows && !isfinite(found) && !isfinite(expected)) return;
    if (isfinite(bound) && error <= bound) return;
    Differences& differences = *comparison.differences;
    if (atomicAdd(&differences.count, 1) > 0) return;
    differences.row = at.row;
    differences.column = at.column;
    differences.batch = at.batch;
    differences.found = found;
    differences.expected = expected;
    differences.bound = bound;
  });
}

template <class... Parameters>
cudaError_t launchOverD(void (*kernel)(GemmArgs, Parameters...), const Launch& launch,
                        Parameters... values) {
  constexpr int64_t kMaxBlocks = 1 << 16;
  const Problem& problem = launch.args.problem;
  const int64_t blocks = ceilDiv(problem.m * problem.n * problem.batch, kThreads);
  void* parameters[] = {const_cast<GemmArgs*>(&launch.args), &values...};
  return launchFunction(reinterpret_cast<const void*>(kernel),
                        {static_cast<unsigned>(std::min(blocks, kMaxBlocks)), kThreads}, parameters,
                        launch);
}

}  // namespace

cudaError_t launchCopyOfD(Towards target, void* packed, const Launch& launch) {
  return launchOverD(copyOfD, launch, target, static_cast<char*>(packed));
}

cudaError_t launchCompare(Comparison comparison, const Launch& launch) {
  return launchOverD(compare, launch, comparison);
}

}  // namespace switchblas
