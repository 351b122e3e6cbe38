#include "tests/residues/line_data.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <stdexcept>
#include <string>

namespace switchblas::test {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

uint64_t mixed(uint64_t x) {
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

// Of one double of an operand, with random numbers of its own, of its line and of its k.
struct Place {
  bool inB = false;
  int64_t line = 0;
  int64_t k = 0;
  int part = 0;
  int64_t depth = 0;
  uint64_t seed = 0;
  uint64_t state = 0;

  static double fraction(uint64_t bits) { return static_cast<double>(mixed(bits) >> 11) * 0x1p-53; }
  double uniform() { return fraction(state += 0x9e3779b97f4a7c15); }
  double ofLine() const { return fraction(seed * 2 + inB + (static_cast<uint64_t>(line) << 24)); }
  double ofK() const { return fraction(~seed + (static_cast<uint64_t>(k) << 24)); }

  // Nearly so, up to 3.5 deviations, and quick.
  double normal() { return (uniform() + uniform() + uniform() + uniform() - 2) * std::sqrt(3.0); }
  double integer(double largest) { return std::round((2 * uniform() - 1) * largest); }
  bool isChosenK() const { return k == (line * 7 + 3) % depth; }
  double gaussian(double length) { return std::exp(-std::pow((ofLine() - ofK()) / length, 2)); }
  double softmax() { return std::exp(20 * (normal() - 3)); }
};

double powerOfTwo(double fraction, double span) {
  return std::exp2(std::floor((fraction - 0.5) * span));
}

struct Recipe {
  Kind kind;
  double (*value)(Place&);
  bool makesB = false;  // which is otherwise normal
};

const std::vector<Recipe>& recipes() {
  using enum Expected;
  // clang-format off
  static const std::vector<Recipe> all{
      {{"normal", kept}, [](Place& x) { return x.normal(); }},
      {{"uniform", kept}, [](Place& x) { return 2 * x.uniform() - 1; }, true},
      {{"positive", kept}, [](Place& x) { return x.uniform(); }, true},
      {{"cancelling", kept}, [](Place& x) { return (x.inB && 2 * x.k >= x.depth ? -1 : 1) * (1 + x.uniform() / 1024); }, true},
      {{"centred indicators"}, [](Place& x) { return x.inB ? x.uniform() : x.uniform() < 0.3 ? 0.7 : -0.3; }, true},
      {{"centred pixels"}, [](Place& x) { return x.inB ? x.uniform() : x.integer(127) - x.ofLine() / 3; }, true},
      {{"log-normal rows", kept}, [](Place& x) { return x.normal() * std::exp(60 * (x.ofLine() - 0.5)); }, true},
      {{"some tiny", kept}, [](Place& x) { return x.normal() * (x.uniform() < 1e-3 ? 0x1p-1040 : 1); }},
      {{"some zero lines", kept}, [](Place& x) { return x.line % 5 == 0 ? 0 : x.normal(); }, true},
      {{"no imaginary parts", kept}, [](Place& x) { return x.part == 1 ? 0 : x.normal(); }, true},
      {{"integers", kept, true}, [](Place& x) { return x.integer(std::sqrt(0x1p52 / static_cast<double>(x.depth))); }, true},
      {{"small integers", kept, true}, [](Place& x) { return x.integer(3); }, true},
      {{"huge integers", anyRoute, true}, [](Place& x) { return x.k == 0 ? (x.inB ? 0 : 0x1p70) : x.integer(1000); }, true},
      {{"permutation", refused, true}, [](Place& x) { return x.isChosenK() && x.part == 0 ? 1.0 : 0.0; }},
      {{"identity", refused, true}, [](Place& x) { return x.k == x.line % x.depth && x.part == 0 ? 1.0 : 0.0; }},
      {{"gelu"}, [](Place& x) { const double z = x.normal(); return z * std::erfc(-z / std::sqrt(2.0)) * (x.k % 97 == 5 ? 150 : 0.5); }},
      {{"softmax"}, [](Place& x) { return x.softmax(); }},
      {{"softmax gradient"}, [](Place& x) { return x.softmax() * x.normal(); }},
      {{"gaussian"}, [](Place& x) { return x.gaussian(0.3); }},
      {{"narrow gaussian"}, [](Place& x) { return x.gaussian(0.01); }},
      {{"sparse", refused}, [](Place& x) { return x.uniform() < 0.01 ? x.normal() : 0; }, true},
      {{"triangle"}, [](Place& x) { return x.k <= x.line ? x.normal() : 0; }},
      {{"mildly graded"}, [](Place& x) { return x.normal() * std::pow(powerOfTwo(x.ofK(), 6), x.inB ? -1 : 1); }, true},
      {{"graded", refused}, [](Place& x) { return x.normal() * std::pow(powerOfTwo(x.ofK(), 60), x.inB ? -1 : 1); }, true},
      {{"huge in each line"}, [](Place& x) { return x.isChosenK() ? 0x1p40 : x.normal(); }},
      {{"wide"}, [](Place& x) { return x.normal() * powerOfTwo(x.uniform(), 80); }, true},
      {{"small imaginary parts"}, [](Place& x) { return x.normal() * (x.part == 1 ? 1e-6 : 1); }, true},
      {{"subnormal", refused}, [](Place& x) { return x.normal() * (x.inB ? 0x1p300 : 0x1p-1040); }, true},
      {{"near largest", refused}, [](Place& x) { return x.normal() * (x.inB ? 0x1p-300 : 0x1p1020); }, true},
      {{"some non-finite"}, [](Place& x) { return x.line % 11 == 0 && x.isChosenK() ? (x.line % 3 == 0 ? std::nan("") : kInfinity) : x.normal(); }, true},
      {{"masked", refused}, [](Place& x) { return x.k > x.line + x.depth / 2 ? -kInfinity : x.normal(); }}};
  // clang-format on
  return all;
}

}  // namespace

const std::vector<Kind>& allKinds() {
  static const std::vector<Kind> kinds = [] {
    std::vector<Kind> all;
    for (const Recipe& recipe : recipes()) all.push_back(recipe.kind);
    return all;
  }();
  return kinds;
}

Factors factorsOf(std::string_view kind, const Problem& problem, uint64_t seed) {
  const auto recipe = std::ranges::find(recipes(), kind, [](auto& each) { return each.kind.name; });
  if (recipe == recipes().end()) throw std::runtime_error("no kind is called " + std::string(kind));
  const int parts = partsOf(problem);
  const auto make = [&](bool inB, int64_t lines) {
    LineData data{parts * problem.k};
    data.values.reserve(static_cast<size_t>(lines * data.length));
    Place place{.inB = inB, .depth = problem.k, .seed = seed, .state = mixed(2 * seed + inB)};
    for (place.line = 0; place.line < lines; ++place.line) {
      for (place.k = 0; place.k < problem.k; ++place.k) {
        for (place.part = 0; place.part < parts; ++place.part) {
          data.values.push_back(inB && !recipe->makesB ? place.normal() : recipe->value(place));
        }
      }
    }
    return data;
  };
  return {make(false, problem.m * problem.batch), make(true, problem.n * problem.batch)};
}

}  // namespace switchblas::test
