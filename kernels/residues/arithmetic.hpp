// From a double to its residues, and from the residues of a sum back to a double. All of it is
// exact but the first rounding and the last. Plain C++, so that tests can check it without a GPU.
#pragma once

#include <cuda_runtime_api.h>

#include <bit>
#include <cmath>

#include "kernels/residues/moduli.hpp"

namespace switchblas::residues {

// The exponent of the power of two that brings a positive `norm` into (limit / 2, limit].
constexpr int exponentFor(double norm, double limit) {
  return static_cast<int>((std::bit_cast<int64_t>(limit) - std::bit_cast<int64_t>(norm)) >> 52);
}

constexpr double powerOfTwo(int exponent) {
  return std::bit_cast<double>(int64_t{exponent + 1023} << 52);
}

// The same for a line, which may be zero or unusable.
constexpr int exponentFor(const LineNote& note, double limit) {
  return note.norm > 0 ? exponentFor(note.norm, limit) : 0;
}

// A 64-bit integer with its sign bit flipped, as ByteWeights take it.
struct Digits {
  uint32_t low = 0;
  uint32_t high = 0;
};

constexpr uint32_t kSignBit = 0x80000000;

// To either neighbour, by a threshold that spreads evenly over k. Rounding to the nearest would
// move all equal values of a line one way, and their errors would add up.
__host__ __device__ inline int64_t dithered(double scaled, int k) {
  constexpr uint32_t kGoldenRatio = 0x9E3779B9;
  const uint32_t wrapped = static_cast<uint32_t>(k + 1) * kGoldenRatio;
  const uint64_t fraction = uint64_t{wrapped} << 20;
  const double nudge = std::bit_cast<double>(std::bit_cast<uint64_t>(1.0) | fraction) - 1;
#ifdef __CUDA_ARCH__
  return __double2ll_rz(__dadd_rz(scaled, copysign(nudge, scaled)));
#else
  const auto whole = static_cast<int64_t>(scaled);
  const bool carries = std::fabs(scaled - static_cast<double>(whole)) >= 1 - nudge;
  return carries ? whole + (scaled < 0 ? -1 : 1) : whole;
#endif
}

__host__ __device__ inline Digits digitsOf(double scaled, int k) {
  const auto bits = static_cast<uint64_t>(dithered(scaled, k));
  return {static_cast<uint32_t>(bits), static_cast<uint32_t>(bits >> 32) ^ kSignBit};
}

__host__ __device__ inline uint32_t dotOfBytes(uint32_t x, uint32_t y, uint32_t sum) {
#ifdef __CUDA_ARCH__
  return __dp4a(x, y, sum);
#else
  for (int shift = 0; shift < 32; shift += 8) sum += (x >> shift & 255) * (y >> shift & 255);
  return sum;
#endif
}

__host__ __device__ inline uint32_t weighed(Digits digits, const ByteWeights<2>& weights) {
  return dotOfBytes(digits.high, weights.words[1],
                    dotOfBytes(digits.low, weights.words[0], weights.bias));
}

// For x under 2^24.
__host__ __device__ inline uint32_t reduced(uint32_t x, const Modulus& modulus) {
#ifdef __CUDA_ARCH__
  return x - __umulhi(x, modulus.reciprocal) * modulus.value;
#else
  return x - static_cast<uint32_t>(uint64_t{x} * modulus.reciprocal >> 32) * modulus.value;
#endif
}

// An element's residue in each plane of one modulus, plus 128: that of x, or those of
// re + root im and re - root im. Flipping a byte's top bit makes it the signed residue.
template <int kParts>
__host__ __device__ void takeResidues(const Digits (&digits)[kParts], const Modulus& modulus,
                                      uint32_t (&bytes)[kParts]) {
  const uint32_t real = weighed(digits[0], modulus.ofReal);
  if constexpr (kParts == 1) {
    bytes[0] = reduced(real, modulus);
  } else {
    constexpr uint32_t kAmpleMultiple = 1 << 13;
    const uint32_t imaginary = weighed(digits[1], modulus.ofImaginary);
    bytes[0] = reduced(real + imaginary, modulus);
    bytes[1] = reduced(real + kAmpleMultiple * modulus.value - imaginary, modulus);
  }
}

// What a plane's sum adds to the multiple of P / m in the result. `earlier` is that of earlier k.
__host__ __device__ inline uint32_t coefficientOf(int32_t sum, uint32_t earlier,
                                                  const ByteWeights<1>& inverse,
                                                  const Modulus& modulus) {
  const uint32_t flipped = static_cast<uint32_t>(sum) ^ kSignBit;
  return reduced(dotOfBytes(flipped, inverse.words[0], inverse.bias + earlier), modulus);
}

// The Chinese remainder theorem, in limbs that stay under 2^53.
class Rebuilt {
 public:
  __host__ __device__ void add(uint32_t coefficient, const double (&weight)[kLimbs]) {
    const auto tiny = std::bit_cast<double>(uint64_t{coefficient});
    for (int limb = 0; limb < kLimbs; ++limb) limbs_[limb] = fma(tiny, weight[limb], limbs_[limb]);
  }

  // The one integer within P / 2 of zero that has these residues, rounded to a double.
  __host__ __device__ double value(const Basis& basis) const {
    constexpr double kLimb = 0x1p40;
    const double roughly = fma(limbs_[2], kLimb, limbs_[1]) * (kLimb * kLimbUnit);
    const double multiple = nearestInteger(roughly, basis.reciprocal);
    double rest[kLimbs];
    for (int limb = 0; limb < kLimbs; ++limb) {
      rest[limb] = fma(-multiple, basis.product[limb], limbs_[limb] * kLimbUnit);
    }
    // The limbs may cancel, so the lowest must not be rounded with what belongs to the next.
    const double carry = nearestInteger(rest[0], 1 / kLimb);
    const double low = fma(-carry, kLimb, rest[0]);
    const double middle = (rest[1] + carry) * kLimb;
    const double high = rest[2] * (kLimb * kLimb);
    const double upper = high + middle;
    return upper + (((high - upper) + middle) + low);
  }

 private:
  __host__ __device__ static double nearestInteger(double x, double factor) {
    constexpr double kWithoutFraction = 0x1.8p52;
    return fma(x, factor, kWithoutFraction) - kWithoutFraction;
  }

  double limbs_[kLimbs] = {};
};

// The two planes of a complex modulus hold Re + root Im and Re - root Im, both halved.
template <int kParts>
__host__ __device__ void addCoefficients(const uint32_t (&ofPlanes)[kParts], const Modulus& modulus,
                                         const double (&weight)[kLimbs], Rebuilt (&parts)[kParts]) {
  if constexpr (kParts == 1) {
    parts[0].add(ofPlanes[0], weight);
  } else {
    parts[0].add(ofPlanes[0] + ofPlanes[1], weight);
    parts[1].add(reduced((ofPlanes[1] + modulus.value - ofPlanes[0]) * modulus.root, modulus),
                 weight);
  }
}

}  // namespace switchblas::residues
