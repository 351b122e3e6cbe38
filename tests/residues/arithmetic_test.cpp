// Seeded properties of the residues' arithmetic, against 128-bit integers.
#include <numeric>
#include <random>

#include "kernels/residues/guard.hpp"
#include "tests/support/catch.hpp"

namespace switchblas::residues {
namespace {

__extension__ using Integer = __int128;

constexpr std::array kSystems{makeSystem(1), makeSystem(2)};

const System& systemOf(int parts) { return kSystems.at(static_cast<size_t>(parts - 1)); }

int64_t modulo(Integer x, uint32_t modulus) {
  return static_cast<int64_t>((x % modulus + modulus) % modulus);
}

Integer productOf(const System& system, int count) {
  Integer product = 1;
  for (int i = 0; i < count; ++i) product *= system.moduli[i].value;
  return product;
}

TEST_CASE("The moduli are coprime, and their product holds any sum", "[residues]") {
  const int parts = GENERATE(1, 2);
  const System& system = systemOf(parts);
  for (int i = 0; i < mostModuli(parts); ++i) {
    const Modulus& modulus = system.moduli[i];
    for (int j = 0; j < i; ++j) CHECK(std::gcd(modulus.value, system.moduli[j].value) == 1);
    if (parts == 2) CHECK((modulus.root * modulus.root + 1) % modulus.value == 0);
    uint32_t wrong = 0;
    for (uint32_t x = 0; x < 1 << 21; ++x) wrong += reduced(x, modulus) != x % modulus.value;
    CHECK(wrong == 0);
  }
  for (int i = 0; i < kCounts; ++i) {
    // Rounding its elements lengthens the longest line by at most 2^10.
    const auto longest = static_cast<Integer>(system.bases[i].longestNorm * (1 + 0x1p-30)) + 1024;
    const Integer half = productOf(system, fewestModuli(parts) + i) / 2;
    CHECK((longest * longest < half && longest * longest > half - half / 10000));
  }
}

TEST_CASE("A line is scaled to between half of its limit and all of it", "[residues]") {
  std::mt19937_64 random(1);
  std::uniform_real_distribution<double> exponent(-400, 400);
  for (int round = 0; round < 10000; ++round) {
    const double limit = systemOf(1 + round % 2).bases[round % kCounts].longestNorm;
    const double edge = std::ldexp(limit, -round % 300);
    for (const double norm : {std::exp2(exponent(random)), edge, std::nextafter(edge, 2 * edge)}) {
      const double scaled = norm * powerOfTwo(exponentFor(norm, limit));
      REQUIRE((scaled <= limit && scaled > limit / 2));
    }
  }
}

TEST_CASE("The roundings of equal values cancel along a line", "[residues]") {
  constexpr int kLength = 8192;
  const double value = GENERATE(0.3, -12345.75, 0x1p51 + 1, -0x1p62, 0.0);
  long double lost = 0;
  for (int k = 0; k < kLength; ++k) lost += static_cast<long double>(dithered(value, k)) - value;
  CHECK(std::abs(lost) <= (value == std::trunc(value) ? 0 : 4));
}

TEMPLATE_TEST_CASE_SIG("Planes hold the residues of the rounded value", "[residues]",
                       ((int kParts), kParts), 1, 2) {
  std::mt19937_64 random(2);
  for (int round = 0; round < 20000; ++round) {
    Digits digits[kParts];
    Integer parts[2] = {};
    for (int part = 0; part < kParts; ++part) {
      const double value =
          std::ldexp(static_cast<double>(static_cast<int64_t>(random())), -1 - round % 66);
      digits[part] = digitsOf(value, round);
      parts[part] = dithered(value, round);
      REQUIRE(std::abs(static_cast<long double>(parts[part]) - value) < 1);
    }
    const Modulus& modulus = systemOf(kParts).moduli[round % mostModuli(kParts)];
    uint32_t bytes[kParts];
    takeResidues(digits, modulus, bytes);
    for (int plane = 0; plane < kParts; ++plane) {
      const Integer wanted = parts[0] + (plane == 0 ? 1 : -1) * parts[1] * modulus.root;
      REQUIRE(bytes[plane] < 256);
      REQUIRE(modulo(static_cast<int8_t>(bytes[plane] ^ 0x80) - wanted, modulus.value) == 0);
    }
  }
}

TEMPLATE_TEST_CASE_SIG("An integer comes back from its residues, rounded once", "[residues]",
                       ((int kParts), kParts), 1, 2) {
  const System& system = systemOf(kParts);
  std::mt19937_64 random(3);
  for (int round = 0; round < 20000; ++round) {
    const Basis& basis = system.bases[round % kCounts];
    const int count = fewestModuli(kParts) + round % kCounts;
    const Integer largest = static_cast<Integer>(basis.longestNorm * basis.longestNorm);
    Integer parts[2] = {};
    for (int part = 0; part < kParts; ++part) {
      const Integer any = static_cast<Integer>(Wide{random()} << 63 ^ random()) % largest;
      const Integer size = round % 7 == 0 ? largest - any % 1000 : any >> random() % 125;
      parts[part] = random() % 2 == 0 ? size : -size;
    }
    Rebuilt rebuilt[kParts];
    for (int index = 0; index < count; ++index) {
      const Modulus& modulus = system.moduli[index];
      uint32_t coefficients[kParts];
      for (int plane = 0; plane < kParts; ++plane) {
        // Any two sums that add up to the residue, as those of two panels do.
        const int64_t residue =
            modulo(parts[0], modulus.value) +
            (plane == 0 ? 1 : -1) * modulo(parts[1], modulus.value) * modulus.root;
        const auto first = static_cast<int32_t>(random());
        const auto second = static_cast<int32_t>(modulo(residue - first, modulus.value));
        const ByteWeights<1>& inverse = basis.inverses[index];
        coefficients[plane] =
            coefficientOf(second, coefficientOf(first, 0, inverse, modulus), inverse, modulus);
      }
      addCoefficients(coefficients, modulus, basis.weights[index], rebuilt);
    }
    for (int part = 0; part < kParts; ++part) {
      REQUIRE(rebuilt[part].value(basis) == static_cast<double>(parts[part]));
    }
  }
}

// Short lines with few terms and wild sizes are what the guard is most likely to get wrong. Every
// value counts as rounded by a whole unit, in the worst direction.
TEMPLATE_TEST_CASE_SIG("The guard keeps no element whose error could pass its bound", "[residues]",
                       ((int kParts), kParts), 1, 2) {
  constexpr double kTolerance = 1.06;
  std::mt19937_64 random(4);
  std::uniform_real_distribution<double> uniform(-1, 1);
  int kept = 0;
  for (int round = 0; round < 30000; ++round) {
    const size_t k = 1 + random() % 40;
    const double span = static_cast<double>(random() % 16);
    const Basis& basis = systemOf(kParts).bases[round % kCounts];
    const double normOfBytes = 31.9 * std::sqrt(static_cast<double>(k));
    std::array<std::array<double[kParts], 40>, 2> values{};
    std::array<LineNote, 2> notes;
    for (size_t side = 0; side < 2; ++side) {
      Measure measure;
      for (size_t i = 0; i < k; ++i) {
        for (double& part : values[side][i]) {
          part = random() % 4 == 0 ? 0 : uniform(random) * std::exp2(span * uniform(random));
        }
        include(measure, values[side][i]);
      }
      notes[side] = noteOf(measure);
    }
    const ScaledLine a(notes[0], basis, normOfBytes);
    const ScaledLine b(notes[1], basis, normOfBytes);

    int32_t sums[kParts] = {};
    double magnitudes[kParts] = {};
    double worstErrors[kParts] = {};
    for (size_t i = 0; i < k; ++i) {
      int32_t bytes[2][kParts];
      for (size_t side = 0; side < 2; ++side) {
        takeMagnitudes(values[side][i], powerOfTwo(exponentFor(notes[side], normOfBytes)),
                       bytes[side]);
      }
      for (int plane = 0; plane < kParts; ++plane) sums[plane] += bytes[0][plane] * bytes[1][plane];
      for (int pair = 0; pair < kParts * kParts; ++pair) {
        const double x = std::abs(values[0][i][pair / 2]) * powerOfTwo(a.exponent);
        const double y = std::abs(values[1][i][pair % 2]) * powerOfTwo(b.exponent);
        const auto lossOf = [](double z) { return z == 0 || z >= 0x1p52 ? 0 : 1.0; };
        magnitudes[pair / 2 ^ pair % 2] += x * y;
        worstErrors[pair / 2 ^ pair % 2] += lossOf(x) * y + lossOf(y) * x;
      }
    }
    REQUIRE(keeps(a, b, sums, kTolerance) == keeps(b, a, sums, kTolerance));
    if (!keeps(a, b, sums, kTolerance)) continue;
    ++kept;
    for (int part = 0; part < kParts; ++part) {
      const double roundings = kTolerance * std::sqrt(static_cast<double>(kParts * k) * 2);
      REQUIRE(worstErrors[part] <= roundings * kUnitRoundoff * magnitudes[part]);
    }
  }
  CHECK((kept > 3000 && kept < 27000));
}

}  // namespace
}  // namespace switchblas::residues
