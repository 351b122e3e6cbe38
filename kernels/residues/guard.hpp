// Which elements the residues may serve. Plain C++, so that tests can check it without a GPU.
//
// Scaled lines a and b are rounded to integers, and their product is then exact. Zeros lose
// nothing, and others under 1. So with t non-zero terms, and N^2 = |a|^2 + |b|^2 in 2-norms,
// the error is at most sqrt(2 t) N, and N / sqrt(6) in root mean square. An element is kept if
//
//     N <= tolerance 2^-53 T,
//
// where T is a proven lower bound of its sum of |a||b|: the product of the magnitudes, rounded down
// to bytes. Each part of a complex element must pass with its own T.
#pragma once

#include "kernels/residues/arithmetic.hpp"

namespace switchblas::residues {

constexpr double kUnitRoundoff = 0x1p-53;

template <int kParts>
__host__ __device__ void include(Measure& measure, const double (&parts)[kParts]) {
  for (const double part : parts) {
    measure.squares = fma(part, part, measure.squares);
    measure.hasValues |= part != 0;
  }
  measure.hasImaginary |= kParts == 2 && parts[kParts - 1] != 0;
}

constexpr Measure joined(const Measure& x, const Measure& y) {
  return {x.squares + y.squares, x.hasValues || y.hasValues, x.hasImaginary || y.hasImaginary};
}

// Within this range no square that counts underflows, and no scale or result leaves FP64's own.
__host__ __device__ inline LineNote noteOf(const Measure& line) {
  if (!line.hasValues) return {};
  const bool isInRange = line.squares >= 0x1p-800 && line.squares <= 0x1p800;
  return {isInRange ? sqrt(line.squares) : -1, line.hasImaginary};
}

// An element's byte in each bounding plane: |x|, or |re| + |im| and |re| - |im|.
template <int kParts>
__host__ __device__ void takeMagnitudes(const double (&parts)[kParts], double scale,
                                        int32_t (&bytes)[kParts]) {
  constexpr int kLargest = 127 / kParts;
  for (int part = 0; part < kParts; ++part) {
    // No element passes its line's norm, so this cannot overflow.
    const auto units = static_cast<int32_t>(fabs(parts[part]) * scale);
    bytes[part] = units < kLargest ? units : kLargest;
  }
  if constexpr (kParts == 2) {
    bytes[0] += bytes[1];
    bytes[1] = bytes[0] - 2 * bytes[1];
  }
}

// The least T among the parts, in the units of the bytes. Two real lines lose nothing in the
// imaginary part.
template <int kParts>
constexpr double leastBound(const int32_t (&sums)[kParts], bool hasImaginary) {
  if constexpr (kParts == 1) {
    return sums[0];
  } else {
    const double ofReal = (static_cast<double>(sums[0]) + sums[1]) / 2;
    const double ofImaginary = sums[0] - ofReal;
    return hasImaginary && ofImaginary < ofReal ? ofImaginary : ofReal;
  }
}

// A line as it was converted.
struct ScaledLine {
  double norm = 0;
  int exponent = 0;
  int exponentOfUnit = 0;  // of its bytes, beside the scaled line
  bool hasImaginary = false;

  constexpr ScaledLine() = default;
  constexpr ScaledLine(const LineNote& note, const Basis& basis, double normOfBytes)
      : exponent(exponentFor(note, basis.longestNorm)),
        exponentOfUnit(exponent - exponentFor(note, normOfBytes)),
        hasImaginary(note.hasImaginary) {
    norm = note.norm * powerOfTwo(exponent);
  }
};

// Swapping the lines changes nothing.
template <int kParts>
__host__ __device__ bool keeps(const ScaledLine& a, const ScaledLine& b,
                               const int32_t (&sums)[kParts], double tolerance) {
  const double shorter = a.norm < b.norm ? a.norm : b.norm;
  const double longer = a.norm < b.norm ? b.norm : a.norm;
  if (shorter <= 0) return shorter == 0;
  const double allowed = leastBound(sums, a.hasImaginary || b.hasImaginary) *
                         powerOfTwo(a.exponentOfUnit + b.exponentOfUnit) *
                         (tolerance * kUnitRoundoff);
  return fma(longer, longer, shorter * shorter) <= allowed * allowed;
}

constexpr double unscaled(double sum, const ScaledLine& a, const ScaledLine& b) {
  return sum * powerOfTwo(-a.exponent - b.exponent);
}

}  // namespace switchblas::residues
