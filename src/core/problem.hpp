// What a call asks for, without its addresses: D = alpha op(A) op(B) + beta C, column-major.
// A Problem is the key of tables, recordings and the plan cache, so it holds all that decides
// whether a plan is legal and how fast it is. core/problem_fields.hpp lists its fields.
#pragma once

#include <array>
#include <bit>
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

enum class Form : uint8_t {
  real,
  complex,  // sizes count complex elements, and the types are those of their parts
  // The largest group gives m, k and the layout, and `batch` counts the matrices of all groups.
  // n is what makes the flops add up: the mean, where groups differ in n alone. A and B count as
  // aligned if one launch can read all groups in place.
  grouped,
};

enum class Operation : uint8_t {
  gemm,
  gram,  // a GEMM of a matrix with its own transpose, or conjugate transpose
  // A square product that a method asks for, and of which it will read only the squares of
  // kLowerGrain that lie on or below the diagonal. A plan may write the others, or leave them.
  lowerTiles,
  // One triangle of a square product. With a conjugated operand it is HERK, whose diagonal is real.
  syrk,
  // Solves op(T) X = alpha C or X op(T) = alpha C in place. T takes the place of A, with k = m, or
  // that of B, with k = n. The other operand is C.
  trsm,
};

constexpr int kLowerGrain = 64;

constexpr bool isGemm(Operation operation) { return operation < Operation::syrk; }

enum class Triangle : uint8_t { lower, upper };  // of SYRK's C, or of TRSM's T as it is stored
enum class Side : uint8_t { left, right };       // of TRSM's T

enum class Conjugated : uint8_t { neither, a, b, both };

constexpr Conjugated conjugatedOf(bool a, bool b) {
  return static_cast<Conjugated>((a ? 1 : 0) + (b ? 2 : 0));
}
constexpr bool conjugatesA(Conjugated c) { return c == Conjugated::a || c == Conjugated::both; }
constexpr bool conjugatesB(Conjugated c) { return c == Conjugated::b || c == Conjugated::both; }

enum class Activation : uint8_t { none, relu, gelu };

// What follows alpha and beta: each activation, without a bias and then with one.
enum class EpilogueKind : uint8_t { none, relu, gelu, bias, biasRelu, biasGelu };

constexpr bool hasBias(EpilogueKind kind) { return kind >= EpilogueKind::bias; }
constexpr EpilogueKind epilogueOf(bool bias, Activation activation) {
  const EpilogueKind first = bias ? EpilogueKind::bias : EpilogueKind::none;
  return static_cast<EpilogueKind>(static_cast<int>(first) + static_cast<int>(activation));
}
constexpr Activation activationOf(EpilogueKind kind) {
  return static_cast<Activation>(static_cast<int>(kind) % static_cast<int>(EpilogueKind::bias));
}

// What shares one scale of an FP8 input. A line is a row of op(A) or a column of op(B).
enum class Scaling : uint8_t {
  tensor,
  vector,      // a line
  blocks,      // 128 of k in a line
  squaresOfA,  // the same, but in A 128 lines of it
  squaresOfB,
};

constexpr bool hasBlockScales(Scaling scaling) { return scaling >= Scaling::blocks; }

enum class Fp8Format : uint8_t { none, e4m3, e5m2 };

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
  Form form = Form::real;
  Conjugated conjugated = Conjugated::neither;
  bool readsC = false;  // beta is not known to be 0
  EpilogueKind epilogue = EpilogueKind::none;
  Scaling scaling = Scaling::tensor;
  Fp8Format fp8Output = Fp8Format::none;  // with one, `output` is the type of C alone
  Operation operation = Operation::gemm;
  Triangle triangle = Triangle::lower;
  Side side = Side::left;
  bool unitDiagonal = false;
  // One of several products that make up a result. Equal lines in two of them must get equal bits,
  // so no plan may go by the values of a product's other lines. No file holds it.
  bool isPanel = false;
  std::array<uint8_t, 3> unused{};

  // It has no padding, so a cached call hashes and compares whole words.
  constexpr auto words() const;
  constexpr bool operator==(const Problem& other) const;
  auto operator<=>(const Problem&) const = default;
};

constexpr auto Problem::words() const {
  static_assert(std::has_unique_object_representations_v<Problem>);
  return std::bit_cast<std::array<uint64_t, sizeof(Problem) / sizeof(uint64_t)>>(*this);
}

constexpr bool Problem::operator==(const Problem& other) const { return words() == other.words(); }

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

// The type of the elements that a call stores. A mixed FP8 type stands for its first half.
constexpr DataType typeOfD(const Problem& problem) {
  if (problem.fp8Output == Fp8Format::none) return problem.output;
  return problem.fp8Output == Fp8Format::e5m2 ? DataType::e5m2E4m3 : DataType::e4m3;
}

// The problem as tables and recordings know it.
constexpr Problem asFiled(Problem problem) {
  problem.invariance = Invariance::withinProduct;
  problem.withoutClusters = false;
  problem.isPanel = false;
  return problem;
}

// The real numbers in one element.
constexpr int partsOf(const Problem& problem) { return problem.form == Form::complex ? 2 : 1; }

// The same product without what any kernel of its kind adds as it stores: C, a bias, an activation
// and scales by the line.
constexpr Problem withoutEpilogue(Problem problem) {
  problem.readsC = false;
  problem.epilogue = EpilogueKind::none;
  if (problem.scaling == Scaling::vector) problem.scaling = Scaling::tensor;
  return problem;
}

// The GEMM that has the same operands, and computes all of D.
constexpr Problem asWholeGemm(Problem problem) {
  problem.operation = Operation::gemm;
  problem.triangle = Triangle::lower;
  problem.side = Side::left;
  problem.unitDiagonal = false;
  return problem;
}

// Real operations, of which a complex multiply-add has 8. SYRK and TRSM have half of GEMM's.
double flopsOf(const Problem& problem);

// Sets the types and the precision from a shape file's type: f32, tf32, f16, bf16, f64, i8 or
// fp8 (E4M3 to bf16).
// Returns false, and changes nothing, for any other name.
bool setShapeType(Problem& problem, std::string_view name);
std::string_view shapeTypeOf(const Problem& problem);

// The same and the layout, with the short forms for other kinds of call: "c32", "fp8_blk", "CN".
std::string_view typeLabelOf(const Problem& problem);
std::string layoutLabelOf(const Problem& problem);

// Empty for a GEMM; else such as "gram", "herk upper" or "trsm left lower unit".
std::string operationLabelOf(const Problem& problem);

// Such as "bf16 TN 4096x16x4096", followed by whatever is unusual about the problem.
std::string toString(const Problem& problem);

std::string_view nameOf(Layout layout);
std::string_view nameOf(Precision precision);

}  // namespace switchblas
