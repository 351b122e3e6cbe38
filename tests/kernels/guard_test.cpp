// The f16_pair guard on the CPU, against the product of the parts in exact arithmetic.
#include <cmath>
#include <functional>
#include <random>
#include <vector>

#include "kernels/f16_pair/guard_on_host.hpp"
#include "tests/support/catch.hpp"

namespace switchblas::f16_pair {
namespace {

constexpr int kLength = 256;

double roundedToHalf(double x) {
  if (x == 0 || !std::isfinite(x)) return x;
  const int lastBit = std::max(std::ilogb(x) - 10, -24);
  return std::ldexp(std::nearbyint(std::ldexp(x, -lastBit)), lastBit);
}

struct Line {
  explicit Line(const std::function<float(int)>& valueAt) {
    for (int k = 0; k < kLength; ++k) values.push_back(valueAt(k));
    const NotedLine noted(values);
    note = noted.note;
    for (size_t k = 0; k < kLength; ++k) {
      const float x = scaled(noted.packedAt(k), note);
      hi.push_back(roundedToHalf(x));
      lo.push_back(roundedToHalf((x - hi.back()) * kLoScale) / kLoScale);
    }
  }

  std::vector<float> values;
  std::vector<double> hi;
  std::vector<double> lo;
  LineNote note;
};

struct Product {
  Product(const Line& a, const Line& b) {
    double ofParts = 0;
    for (size_t k = 0; k < kLength; ++k) {
      ofParts += a.hi[k] * (b.hi[k] + b.lo[k]) + a.lo[k] * b.hi[k];
      exact += double{a.values[k]} * b.values[k];
      magnitude += std::abs(double{a.values[k]} * b.values[k]);
    }
    sum = timesPowerOfTwo(static_cast<float>(ofParts), a.note.exponent + b.note.exponent);
    for (const LineNote& note : {a.note, b.note}) {
      const auto k = static_cast<size_t>(note.topAt);
      if (note.is(LineNote::kPeeled)) sum = std::fma(a.values[k], b.values[k], sum);
    }
    isRefused = verdictOn(NotedLine(a.values), NotedLine(b.values), sum).isRefused(kLength);
    REQUIRE(verdictOn(NotedLine(b.values), NotedLine(a.values), sum).isRefused(kLength) ==
            isRefused);
  }

  double exact = 0;
  double magnitude = 0;
  float sum = 0;
  bool isRefused = false;
};

class Dice {
 public:
  float normal() { return normal_(engine_); }
  int within(int limit) { return std::uniform_int_distribution(-limit, limit)(engine_); }

 private:
  std::mt19937 engine_;  // NOLINT(cert-msc32-c,cert-msc51-cpp): tests must repeat
  std::normal_distribution<float> normal_;
};

TEST_CASE("What the guard keeps of graded data is accurate, at any scale", "[guard]") {
  Dice dice;
  int refused = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    const int span = trial % 40;
    const int scale = dice.within(80);
    std::vector<int> grades(kLength);
    for (int& grade : grades) grade = dice.within(span);
    const Product product(Line([&](int k) { return std::ldexp(dice.normal(), scale + grades[k]); }),
                          Line([&](int k) { return std::ldexp(dice.normal(), -grades[k]); }));
    refused += product.isRefused ? 1 : 0;
    if (span <= 4) REQUIRE(!product.isRefused);
    if (!product.isRefused)
      REQUIRE(std::abs(product.sum - product.exact) <= 3e-7 * product.magnitude);
  }
  CHECK(refused > 500);
}

TEST_CASE("The guard keeps subnormal, huge and sharply falling lines", "[guard]") {
  Dice dice;
  const auto times = [&](float scale) { return Line([&](int) { return scale * dice.normal(); }); };
  for (const Product& product :
       {Product(times(0x1p-140F), times(0x1p60F)), Product(times(0x1p125F), times(0x1p-30F)),
        Product(Line([](int k) { return std::exp(-0.5F * static_cast<float>(k)); }), times(1)),
        Product(times(0), times(1))}) {
    CHECK(!product.isRefused);
    CHECK(std::abs(product.sum - product.exact) <= 3e-7 * product.magnitude);
  }
}

TEST_CASE("A lone value picks any float exactly", "[guard]") {
  Dice dice;
  const Line any([&](int) { return std::ldexp(dice.normal(), dice.within(120)); });
  for (int place = 0; place < kLength; ++place) {
    const Product product(Line([=](int k) { return k == place ? 1.0F : 0.0F; }), any);
    REQUIRE(!product.isRefused);
    REQUIRE(product.sum == any.values[place]);
  }
}

TEST_CASE("Integers that the guard keeps are exact", "[guard]") {
  Dice dice;
  int keptWide = 0;
  for (int trial = 0; trial < 2000; ++trial) {
    const int bitsOfA = trial % 25;
    const auto lineOf = [&](int bits) {
      return Line([&](int k) { return static_cast<float>(dice.within(k < 2 ? 1 << bits : 9)); });
    };
    const Product product(lineOf(bitsOfA), lineOf(24 - bitsOfA));
    if (product.isRefused || product.magnitude > 0x1p24) continue;
    REQUIRE(product.sum == product.exact);
    keptWide += bitsOfA > 13 ? 1 : 0;
  }
  CHECK(keptWide > 100);
}

TEST_CASE("A sum that overflows only by its rounded parts is refused", "[guard]") {
  const Product product(Line([](int k) { return k < 64    ? 0x1p100F
                                                : k == 64 ? 0x1.8p50F
                                                          : 0; }),
                        Line([](int k) { return k < 64 ? 0 : 0x1p77F; }));
  CHECK(std::isinf(product.sum));
  CHECK(product.isRefused);
}

TEST_CASE("One part gives up a lone term only beside Inf or NaN", "[guard]") {
  std::vector<float> lone(kLength);
  std::vector<float> other(kLength, 0x1p40F);
  lone[3] = 1;
  other[3] = 0x1p-10F;
  const auto verdict = [&](float sum) {
    return verdictOn(NotedLine(lone, false), NotedLine(other, false), sum);
  };
  CHECK(verdict(0).losesTooMuch());
  CHECK(verdict(0).topTerm == other[3]);
  CHECK(!verdict(0).isRefused(kLength));
  SECTION("a second term") {
    lone[4] = 0x1p-60F;
    CHECK(verdict(0).isRefused(kLength));
  }
  SECTION("Inf times zero") {
    other[4] = INFINITY;
    CHECK(!verdict(NAN).hasOneTerm());
    CHECK(verdict(NAN).isRefused(kLength));
  }
}

TEST_CASE("Top terms excuse a sum that cancels, but not between two faint lines", "[guard]") {
  const auto lineOf = [](int smallValues, float second) {
    return Line([=](int k) {
      return k == 0 ? 1.5F : k == 1 ? second : k < 2 + smallValues ? 1e-10F : 1e-3F;
    });
  };
  const auto refuses = [&](int smallInRow, int smallInColumn) {
    const Line row = lineOf(smallInRow, 1.5F);
    const Line column = lineOf(smallInColumn, -1.5F);
    const float halfOfLimit = timesPowerOfTwo(row.note.lost + column.note.lost,
                                              row.note.exponent + column.note.exponent - 1);
    return verdictOn(NotedLine(row.values), NotedLine(column.values), halfOfLimit)
        .isRefused(kLength);
  };
  CHECK(!refuses(kLength / 4 - 1, kLength / 2));
  CHECK(!refuses(kLength / 2, kLength / 4 - 1));
  CHECK(refuses(kLength / 4, kLength / 4));
}

TEST_CASE("NaN is refused where Inf may have met a value that underflowed", "[guard]") {
  const Line infinite([](int k) { return k == 3 ? INFINITY : 1.5F; });
  const auto refuses = [&](float other) {
    const Line line([=](int k) { return k == 3 ? other : 1.5F; });
    return Verdict{infinite.note, line.note, NAN}.isRefused(kLength);
  };
  CHECK(refuses(1e-30F));
  CHECK(!refuses(0));
}

}  // namespace
}  // namespace switchblas::f16_pair
