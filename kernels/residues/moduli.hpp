// The moduli, and all constants that follow from them. Plain C++, worked out at compile time.
#pragma once

#include <array>
#include <cstdint>

#include "core/residue_step.hpp"

namespace switchblas::residues {

constexpr int kMostModuli = mostModuli(2);
constexpr int kLimbs = 3;
constexpr int kLimbBits = 40;

// Pairwise coprime. Modulo each of the complex ones, -1 has a square root.
constexpr std::array<uint32_t, kMostModuli> kRealModuli{256, 255, 253, 251, 247, 241, 239, 233,
                                                        229, 227, 223, 217, 211, 199, 197, 193};
constexpr std::array<uint32_t, kMostModuli> kComplexModuli{
    241, 233, 229, 221, 205, 197, 193, 181, 173, 157, 149, 137, 113, 109, 101, 97, 89};

// A byte's bits, read as a double, are that byte times 2^-1074. Weights are raised to make up for
// most of that, and kLimbUnit restores the rest. A conversion instruction would take longer.
constexpr double kWeightUnit = 0x1p974;
constexpr double kLimbUnit = 0x1p100;

// Multiplies a signed integer by a factor modulo m. Its bytes, with the sign bit flipped, are
// multiplied by those of `words` and added to `bias`.
template <int kWords>
struct ByteWeights {
  uint32_t words[kWords] = {};
  uint32_t bias = 0;
};

struct Modulus {
  uint32_t value = 0;
  uint32_t reciprocal = 0;     // 2^32 / value, rounded up
  uint32_t root = 0;           // of -1
  ByteWeights<2> ofReal;       // the factor 1, and 128 is added
  ByteWeights<2> ofImaginary;  // the factor `root`
};

// For one count of moduli, whose product is P.
struct Basis {
  double longestNorm = 0;  // just under the root of P / 2
  double reciprocal = 0;
  double product[kLimbs] = {};
  ByteWeights<1> inverses[kMostModuli];      // of P / m, and of the count of parts
  double weights[kMostModuli][kLimbs] = {};  // P / m; zeros past the count
};

struct System {
  Modulus moduli[kMostModuli];
  Basis bases[kCounts];
};

__extension__ using Wide = unsigned __int128;

template <int kWords>
constexpr ByteWeights<kWords> byteWeightsOf(uint32_t factor, uint32_t modulus, uint32_t added = 0) {
  ByteWeights<kWords> weights;
  uint32_t weight = factor % modulus;
  for (int byte = 0; byte < 4 * kWords; ++byte) {
    weights.words[byte / 4] |= weight << byte % 4 * 8;
    weights.bias = (added + (modulus - weight) * 128) % modulus;  // the last one undoes the flip
    weight = weight * 256 % modulus;
  }
  return weights;
}

constexpr Modulus modulusOf(uint32_t value, int parts) {
  uint32_t root = 0;
  while (parts == 2 && (root * root + 1) % value != 0) ++root;
  return {value, static_cast<uint32_t>(ceilDiv(uint64_t{1} << 32, value)), root,
          byteWeightsOf<2>(1, value, 128), byteWeightsOf<2>(root, value)};
}

// The last limb takes all that is left.
constexpr double limbOf(Wide number, int limb) {
  const Wide rest = number >> kLimbBits * limb;
  return static_cast<double>(
      static_cast<uint64_t>(limb + 1 < kLimbs ? rest % (Wide{1} << kLimbBits) : rest));
}

constexpr Basis basisOf(const Modulus* moduli, int count, int parts) {
  // Covers the rounding of a norm and of a line's elements, and that of the quotient by P.
  constexpr double kMargin = 1 - 0x1p-20;
  Wide product = 1;
  for (int i = 0; i < count; ++i) product *= moduli[i].value;
  Basis basis;
  for (int limb = 0; limb < kLimbs; ++limb) basis.product[limb] = limbOf(product, limb);
  const double rounded = (basis.product[2] * 0x1p40 + basis.product[1]) * 0x1p40;
  double root = 0x1p63;
  for (int round = 0; round < 32; ++round) root = (root + rounded / 2 / root) / 2;
  basis.longestNorm = root * kMargin;
  basis.reciprocal = 1 / rounded;
  for (int i = 0; i < count; ++i) {
    const uint32_t modulus = moduli[i].value;
    const Wide weight = product / modulus;
    const auto factor = static_cast<uint32_t>(weight % modulus) * static_cast<uint32_t>(parts);
    uint32_t inverse = 1;
    while (inverse * factor % modulus != 1) ++inverse;
    basis.inverses[i] = byteWeightsOf<1>(inverse, modulus);
    for (int limb = 0; limb < kLimbs; ++limb) {
      basis.weights[i][limb] = limbOf(weight, limb) * kWeightUnit;
    }
  }
  return basis;
}

constexpr System makeSystem(int parts) {
  System system;
  for (int i = 0; i < mostModuli(parts); ++i) {
    system.moduli[i] =
        modulusOf((parts == 1 ? kRealModuli : kComplexModuli)[static_cast<size_t>(i)], parts);
  }
  for (int i = 0; i < kCounts; ++i) {
    system.bases[i] = basisOf(system.moduli, fewestModuli(parts) + i, parts);
  }
  return system;
}

}  // namespace switchblas::residues
