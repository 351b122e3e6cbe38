// Whether two libraries' answers for one element of D lie further apart than rounding explains. The
// compare pass asks it for SWITCHBLAS_VERIFY, and tests ask it on the CPU. Types are run-time
// values, and it uses none of the GEMM kernels' arithmetic.
//
// A complex product comes with its matrices asReal() and twice its m, so each part is an element.
//
// Honest solutions of an ill-conditioned triangle may differ in every digit. So an unknown that
// differs from cuBLAS's is held to its own equation, with the other unknowns as they are in D.
#pragma once

#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_fp8.h>

#include <cmath>

#include "core/fp8_modes.hpp"
#include "core/operands.hpp"

namespace switchblas {

// How far two honest answers may lie apart at one element.
struct Tolerance {
  double ofMagnitude = 0;  // times |alpha| |A| |B| + |beta| |C| + |bias|
  double ofPeak = 0;       // times the largest value that the sum takes along k
  double absolute = 0;
  double largest = 0;   // the largest number of C's type, which an overflow counts as
  double ofResult = 0;  // for a last rounding to FP8
};

__host__ __device__ inline const char* bytesAt(const Matrix& matrix, DataType type, Origin at,
                                               const Problem& problem) {
  const int64_t index = matrix.offset + at.row + at.column * matrix.ld;
  return problem.pointerArrays
             ? static_cast<const char* const*>(matrix.data)[at.batch] + index * sizeOf(type)
             : static_cast<const char*>(matrix.data) +
                   (index + at.batch * matrix.batchStride) * sizeOf(type);
}

__host__ __device__ inline double numberAt(const void* data, DataType type, int64_t index = 0) {
  if (type == DataType::f16) return __half2float(static_cast<const __half*>(data)[index]);
  if (type == DataType::bf16) return float{static_cast<const __nv_bfloat16*>(data)[index]};
  if (type == DataType::f32) return static_cast<const float*>(data)[index];
  if (type == DataType::f64) return static_cast<const double*>(data)[index];
  if (type == DataType::i8) return static_cast<const int8_t*>(data)[index];
  if (type == DataType::i32) return static_cast<const int32_t*>(data)[index];
  return __half2float(__nv_cvt_fp8_to_halfraw(static_cast<const uint8_t*>(data)[index],
                                              type == DataType::e5m2E4m3 ? __NV_E5M2 : __NV_E4M3));
}

// SYRK's other triangle is neither read nor written.
constexpr bool belongsToResult(const Problem& p, Origin at) {
  if (p.operation != Operation::syrk) return true;
  const int64_t row = p.form == Form::complex ? at.row / 2 : at.row;
  return p.triangle == Triangle::lower ? row >= at.column : row <= at.column;
}

struct Judge {
  Tolerance tolerance;
  double imaginaryAlpha = 0;
  double imaginaryBeta = 0;
  bool hasRealAlpha = false;  // as in Call
  bool hasRealBeta = false;

  struct Ruling {
    bool agrees = true;
    double bound = 0;   // that the error passed, if it did
    double wanted = 0;  // what that error is counted from
  };

  // `old` is where a packed copy holds this element of D from before the call.
  __host__ __device__ Ruling on(const Problem& p, const Operands& o, Origin at, double found,
                                double expected, const char* old) const {
    if (found == expected || (std::isnan(found) && std::isnan(expected))) return {};
    const double error = std::fabs(clamped(found) - clamped(expected));
    const double least = std::fmin(std::fabs(clamped(found)), std::fabs(clamped(expected)));
    const double ofRounding = tolerance.ofResult * least + tolerance.absolute;
    // No term is smaller than the result, so most elements pass without a walk along k.
    if (error <= (tolerance.ofMagnitude + tolerance.ofPeak) * least + ofRounding) return {};

    if (p.operation == Operation::trsm) return onUnknown(p, o, at, found, numberAt(old, p.output));

    const Terms terms = termsOfProduct(p, o, at);
    const double addends = sizeOfAddends(p, o, at, old);
    const double bound =
        sizeOfScale({o.fp8Output.scale}, 0) * (tolerance.ofMagnitude * (terms.magnitude + addends) +
                                               tolerance.ofPeak * (terms.peak + addends)) +
        ofRounding;
    // Where terms overflow, the order of the sum decides between Inf and NaN.
    const bool overflows = !(terms.magnitude + addends <= tolerance.largest);
    if (overflows && !std::isfinite(found) && !std::isfinite(expected)) return {};
    return {std::isfinite(bound) && error <= bound, bound, expected};
  }

 private:
  // What Tolerance's shares are shares of.
  struct Terms {
    double magnitude = 0;
    double peak = 0;
  };

  __host__ __device__ double clamped(double x) const {
    return std::isinf(x) ? std::copysign(tolerance.largest, x) : x;
  }

  __host__ __device__ Ruling onUnknown(const Problem& p, const Operands& o, Origin at, double found,
                                       double rightHandSide) const {
    const double alpha =
        o.alpha.onDevice == nullptr ? o.alpha.value : numberAt(o.alpha.onDevice, o.scalarType);
    if (alpha == 0) return {found == 0};
    const bool isLeft = p.side == Side::left;
    const bool isTransposed = p.layout != Layout::nn;
    const int64_t own = isLeft ? at.row : at.column;
    const auto factor = [&](int64_t term) {
      const Origin inT = isLeft != isTransposed ? Origin{own, term} : Origin{term, own};
      return numberAt(bytesAt(isLeft ? o.a : o.b, p.input, inT, p), p.input);
    };
    const bool isForward = ((p.triangle == Triangle::lower) != isTransposed) == isLeft;
    double rest = alpha * rightHandSide;
    double magnitude = std::fabs(rest);
    for (int64_t term = isForward ? 0 : own + 1; term < (isForward ? own : p.k); ++term) {
      const Origin inD = isLeft ? Origin{term, at.column} : Origin{at.row, term};
      const double product = factor(term) * numberAt(bytesAt(o.d, p.output, inD, p), p.output);
      rest -= product;
      magnitude += std::fabs(product);
    }
    const double diagonal = p.unitDiagonal ? 1 : factor(own);
    // Such an equation has no finite answer to hold it to.
    if (!(magnitude <= tolerance.largest) || !(std::fabs(diagonal) > 0)) return {};
    const double wanted =
        std::fmax(-tolerance.largest, std::fmin(tolerance.largest, rest / diagonal));
    const double bound =
        (tolerance.ofMagnitude * magnitude + tolerance.absolute) / std::fabs(diagonal) +
        tolerance.absolute;
    return {std::fabs(clamped(found) - wanted) <= bound, bound, wanted};
  }

  static constexpr DataType typeOfB(DataType input) {
    if (!isFp8(input)) return input;
    return input == DataType::e4m3E5m2 ? DataType::e5m2E4m3 : DataType::e4m3;
  }

  // A real number as it is. Of a complex one |re| + |im|, which bounds its share of either part.
  __host__ __device__ static double valueAt(const void* data, DataType type, int64_t index,
                                            const Problem& p) {
    const double first = numberAt(data, type, index);
    return partsOf(p) == 1 ? first : std::fabs(first) + std::fabs(numberAt(data, type, index + 1));
  }

  __host__ __device__ static double sizeOfScalar(const Scalar& scalar, double imaginary,
                                                 bool isReal, DataType type, const Problem& p) {
    if (scalar.onDevice == nullptr) return std::fabs(scalar.value) + std::fabs(imaginary);
    return std::fabs(isReal ? numberAt(scalar.onDevice, type)
                            : valueAt(scalar.onDevice, type, 0, p));
  }

  // At `depth` along k, for block scales.
  __host__ __device__ static double sizeOfScale(const Scale& scale, int64_t line, int64_t depth = 0,
                                                Extent stored = {}) {
    if (scale.data == nullptr) return 1;
    if (!scale.inBlocks) return std::fabs(scale.data[scale.isVector ? line : 0]);
    const ScaleRun run = scaleRunOf(scale.isVector, static_cast<int>(line), stored);
    return std::fabs(scale.data[run.first + depth / kScaleBlock * run.stride]);
  }

  __host__ __device__ Terms termsOfProduct(const Problem& p, const Operands& o, Origin at) const {
    const double alpha = sizeOfScalar(o.alpha, imaginaryAlpha, hasRealAlpha, o.scalarType, p);
    if (alpha == 0) return {};
    const int64_t parts = partsOf(p);
    const int64_t row = at.row / parts;
    const bool transA = transposesA(p.layout);
    const bool transB = transposesB(p.layout);
    const Origin inA = transA ? Origin{0, row, at.batch} : Origin{parts * row, 0, at.batch};
    const Origin inB =
        transB ? Origin{parts * at.column, 0, at.batch} : Origin{0, at.column, at.batch};
    const char* const a = bytesAt(o.a, p.input, inA, p);
    const char* const b = bytesAt(o.b, p.input, inB, p);
    Terms terms;
    double sum = 0;
    for (int64_t i = 0; i < p.k; ++i) {
      const double product = valueAt(a, p.input, i * (transA ? parts : o.a.ld), p) *
                             valueAt(b, typeOfB(p.input), i * (transB ? o.b.ld : parts), p) *
                             sizeOfScale(o.scaleA, row, i, storedA(p)) *
                             sizeOfScale(o.scaleB, at.column, i, storedB(p));
      sum += product;
      terms = {terms.magnitude + std::fabs(product), std::fmax(terms.peak, std::fabs(sum))};
    }
    return {alpha * terms.magnitude, alpha * terms.peak};
  }

  // |beta| |C| + |bias|.
  __host__ __device__ double sizeOfAddends(const Problem& p, const Operands& o, Origin at,
                                           const char* old) const {
    double size = sizeOfScalar(o.beta, imaginaryBeta, hasRealBeta, o.scalarType, p);
    if (size != 0) {
      const bool isInPlace = o.c.data == o.d.data && p.fp8Output == Fp8Format::none;
      const char* const c = isInPlace ? old : bytesAt(o.c, p.output, at, p);
      // A real beta keeps the parts apart, and on HERK's diagonal the imaginary one is not read.
      const bool isUnread = hasRealBeta && at.row == 2 * at.column + 1;
      const double part = isUnread ? 0 : numberAt(c, p.output);
      size *= std::fabs(hasRealBeta ? part : valueAt(c, p.output, -(at.row % partsOf(p)), p));
    }
    if (o.bias.data == nullptr) return size;
    const int64_t index = at.batch * o.bias.batchStride + (o.bias.perColumn ? at.column : at.row);
    return size + std::fabs(numberAt(o.bias.data, o.bias.type, index));
  }
};

}  // namespace switchblas
