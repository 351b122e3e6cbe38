// What a call asks for, without its addresses: D = alpha op(A) op(B) + beta C, column-major.
// A Problem is the key of tables, recordings and the plan cache, so it holds all that decides
// whether a kernel is legal.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "core/data_type.hpp"

namespace switchblas {

// transa, then transb.
enum class Layout : uint8_t { nn, nt, tn, tt };

constexpr Layout layoutOf(bool transA, bool transB) {
  return static_cast<Layout>((transA ? 2 : 0) + (transB ? 1 : 0));
}
constexpr bool transposesA(Layout layout) { return layout == Layout::tn || layout == Layout::tt; }
constexpr bool transposesB(Layout layout) { return layout == Layout::nt || layout == Layout::tt; }

// What the caller allows.
enum class Precision : uint8_t {
  standard,  // any method that keeps every bit of the inputs
  tf32,      // f32 inputs may also be rounded to TF32
  native,    // CUDA cores only
  fastSums,  // FP8 products may be summed in the tensor cores' own short format throughout
};

// Where equal sums must give equal bits. The further that reaches, the fewer plans may serve.
enum class Invariance : uint8_t {
  withinProduct,  // true of every plan
  acrossGroups,   // in the products of one grouped call, whatever their sizes
  acrossCalls,    // batch invariance
};

constexpr int kFullAlignment = 16;
constexpr int64_t kDefaultScratchLimit = int64_t{256} << 20;

struct Problem {
  int64_t m = 0;
  int64_t n = 0;
  int64_t k = 0;
  int64_t batch = 1;
  int64_t scratchLimit = kDefaultScratchLimit;
  DataType input = DataType::f32;
  DataType output = DataType::f32;
  Precision precision = Precision::standard;
  Layout layout = Layout::nn;
  // Bytes, a power of two up to kFullAlignment, that divide the address of every column.
  uint8_t alignA = kFullAlignment;
  uint8_t alignB = kFullAlignment;
  uint8_t alignC = kFullAlignment;
  bool pointerArrays = false;
  // These two narrow the choice of plans for one call. No file holds them.
  Invariance invariance = Invariance::withinProduct;
  bool withoutClusters = false;  // the driver has refused the usual plan

  auto operator<=>(const Problem&) const = default;
};

struct ProblemHash {
  size_t operator()(const Problem& problem) const;
};

// A matrix as it lies in memory: `rows` contiguous elements in each of `columns`.
struct Extent {
  int64_t rows = 0;
  int64_t columns = 0;
};

constexpr Extent storedA(const Problem& p) {
  return transposesA(p.layout) ? Extent{p.k, p.m} : Extent{p.m, p.k};
}
constexpr Extent storedB(const Problem& p) {
  return transposesB(p.layout) ? Extent{p.n, p.k} : Extent{p.k, p.n};
}
constexpr Extent storedC(const Problem& p) { return {p.m, p.n}; }

// The problem as tables and recordings know it.
constexpr Problem asFiled(Problem problem) {
  problem.invariance = Invariance::withinProduct;
  problem.withoutClusters = false;
  return problem;
}

double flopsOf(const Problem& problem);

// Sets the types and the precision from a shape file's type: f32, tf32, f16, bf16, f64, i8 or
// fp8 (E4M3 to bf16).
// Returns false, and changes nothing, for any other name.
bool setShapeType(Problem& problem, std::string_view name);
std::string_view shapeTypeOf(const Problem& problem);

// Such as "bf16 TN 4096x16x4096", followed by whatever is unusual about the problem.
std::string toString(const Problem& problem);

std::string_view nameOf(Layout layout);
std::string_view nameOf(Precision precision);
std::optional<Layout> parseLayout(std::string_view name);
std::optional<Precision> parsePrecision(std::string_view name);

}  // namespace switchblas
