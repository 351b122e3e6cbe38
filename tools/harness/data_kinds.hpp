// The data of real programs, and data that is made to trouble a kernel, written on the device.
//
// All batches are alike. For tests, rows of op(A) and columns of op(B) also repeat after kPeriod,
// but for one lone line. Each element of a result then has a twin near the first corner, which must
// have its bits.
#pragma once

#include <array>
#include <string_view>

#include "tools/harness/gpu.hpp"

namespace switchblas::harness {

enum class DataKind : uint8_t {
  normal,
  positive,
  cancelling,
  geluOutliers,  // a few channels are 300 times larger
  softmax,       // of sharp logits
  softmaxGradient,
  gaussianKernel,
  narrowGaussian,  // of a short length scale
  someTiny,        // one value in 1,000
  permutation,
  sparse,
  integers,  // whose sums stay under 2^24
  graded,    // (A D)(D^-1 B)
  hugeInEachLine,
  wide,
  subnormal,
  nearLargest,
  someNonFinite,
  masked,  // by -Inf
  // One such value, in the lone line.
  loneHuge,
  loneTiny,
  loneNonFinite,
};

constexpr std::array<std::string_view, 22> kDataKindNames{
    "normal",       "positive",          "cancelling", "gelu",
    "softmax",      "softmax_gradient",  "gaussian",   "narrow_gaussian",
    "some_tiny",    "permutation",       "sparse",     "integers",
    "graded",       "huge_in_each_line", "wide",       "subnormal",
    "near_largest", "some_non_finite",   "masked",     "one_huge",
    "one_tiny",     "one_non_finite"};

constexpr std::string_view nameOfKind(DataKind kind) {
  return kDataKindNames.at(static_cast<size_t>(kind));
}

// With a plain epilogue, the result must be exact.
constexpr bool isExact(DataKind kind) {
  return kind == DataKind::permutation || kind == DataKind::integers;
}

// Whether it can be multiplied by itself without an overflow.
constexpr bool canMirror(DataKind kind) {
  return kind != DataKind::integers && kind != DataKind::nearLargest &&
         kind != DataKind::loneHuge && kind != DataKind::hugeInEachLine;
}

// Divides no tile.
constexpr int kPeriod = 13;

// Which operand is of the kind. The other gets what suits it.
enum class Holder : uint8_t { a, b, mirrored };  // mirrored: op(B) is the transpose of op(A)

struct HardData {
  DataKind kind = DataKind::normal;
  Holder holder = Holder::a;
  int64_t loneLine = 0;
  int64_t loneK = 0;
  uint64_t seed = 0;
  bool repeats = true;

  constexpr bool holds(bool inB) const { return holder != (inB ? Holder::a : Holder::b); }

  // The first line with the same values.
  constexpr int64_t twinOf(int64_t line, bool inB) const {
    if (!repeats) return line;
    if (!holds(inB)) return line % kPeriod;
    if (line == loneLine) return line;
    return line % kPeriod == loneLine ? loneLine + kPeriod : line % kPeriod;
  }
};

// As a program has it: in B, which is the left factor of a row-major product, and with no repeats.
constexpr HardData inPrograms(DataKind kind, uint64_t seed = 0) {
  return {.kind = kind, .holder = Holder::b, .seed = seed, .repeats = false};
}

// Fills a strided A or B. The parts of a complex element count as two steps of k.
void fillInput(const Gpu& gpu, const Problem& problem, const Matrix& matrix, bool isB,
               const HardData& data);

// Fills both.
void fillInputs(const Gpu& gpu, const Problem& problem, const Operands& operands,
                const HardData& data);

// Values near 1 or -1 that repeat along both sides and are symmetric, for C, a bias or scales.
void fillPeriodic(const Gpu& gpu, const Matrix& matrix, Extent extent, int64_t batch,
                  DataType type);

}  // namespace switchblas::harness
