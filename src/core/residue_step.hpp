// The launches of the int8_residues method, and where their data lie in scratch memory.
// docs/accuracy.md describes the arithmetic.
//
// A line is a row of op(A) or a column of op(B). A plane has one byte for each element: first come
// the planes that bound |A||B|, then those of the moduli, and a complex call has two of each.
#pragma once

#include <array>

#include "core/gemm_args.hpp"

namespace switchblas {
namespace residues {

constexpr int kStepDepth = 128;  // of k, which makes one swizzled line of bytes
constexpr int kTileSide = 256;   // of the product that one cluster takes
// Sums of residues stay within 32 bits over one panel, and those of the bounds over all of k.
constexpr int64_t kDeepestPanel = 1 << 16;
constexpr int64_t kLongestLine = 1 << 20;
constexpr int kFallbackSide = 128;  // of the FP64 kernel's tile, in real lines

// A call takes one of these many counts of moduli.
constexpr int kCounts = 3;
constexpr int fewestModuli(int parts) { return parts == 1 ? 14 : 15; }
constexpr int mostModuli(int parts) { return fewestModuli(parts) + kCounts - 1; }
constexpr int planesOf(int moduli, int parts) { return parts * (1 + moduli); }

// The count is chosen on a sample of the result: a few squares of scattered rows and columns.
constexpr int kSampleSquares = 4;
constexpr int kSampleSide = 32;
constexpr int kSamples = kSampleSquares * kSampleSide * kSampleSide;

// Pieces of a line that are measured side by side.
constexpr int segmentsOf(int64_t k) {
  constexpr int64_t kMost = 16;
  const int64_t wanted = ceilDiv(k, 4 * kStepDepth);
  return static_cast<int>(wanted < kMost ? wanted : kMost);
}

// Of one segment.
struct Measure {
  double squares = 0;
  bool hasValues = false;  // whose squares may have underflowed
  bool hasImaginary = false;
};

struct LineNote {
  double norm = 0;  // negative if the line has Inf or NaN, or is out of range
  bool hasImaginary = false;

  constexpr bool isUsable() const { return norm >= 0; }
};

struct Verdict {
  int moduli = 0;  // 0 if the whole call is left to the FP64 kernel
  int refusesSome = 0;
};

// Results lie as tensor cores hold them: in patches of 16 x 8 elements, a quad for each lane.
constexpr int kPatchRows = 16;
constexpr int kPatchColumns = 8;
constexpr int kPatchQuads = 32;
constexpr int kQuad = 4;

constexpr int rowInPatch(int lane, int inQuad) { return lane / 4 + inQuad / 2 * 8; }
constexpr int columnInPatch(int lane, int inQuad) { return lane % 4 * 2 + inQuad % 2; }

// A set bit leaves its element to the FP64 kernel.
struct alignas(16) PatchMask {
  std::array<uint32_t, kQuad> lanes{};

  constexpr bool has(int row, int column) const {
    const int inQuad = row % kPatchRows / 8 * 2 + column % 2;
    return (lanes[inQuad] >> (row % 8 * 4 + column % kPatchColumns / 2) & 1) != 0;
  }
};

struct PatchGrid {
  int down = 0;
  int across = 0;

  constexpr int64_t at(int64_t matrix, int row, int column) const {
    return (matrix * across + column / kPatchColumns) * down + row / kPatchRows;
  }
};

// Those of one operand. Strides count whole elements.
struct Lines {
  Matrix matrix;
  int64_t lineStride = 0;
  int64_t depthStride = 0;
  int64_t firstNote = 0;
  int count = 0;  // in one matrix
  bool conjugated = false;

  constexpr int64_t noteAt(int64_t batch, int line) const {
    return firstNote + batch * count + line;
  }
};

// In bytes from the start of the scratch memory, where the Verdict is.
struct Offsets {
  int64_t samples = 0;
  int64_t notes = 0;
  int64_t measures = 0;
  int64_t masks = 0;
  int64_t planesOfA = 0;
  int64_t planesOfB = 0;
  int64_t bounds = 0;    // 32 bits for each element of a product of bounding planes
  int64_t products = 0;  // a byte for each element of a product of residues
  int64_t end = 0;
};

// One operand's share of a panel.
struct PanelSide {
  int first = 0;
  int count = 0;
  int64_t planes = 0;        // their offset in scratch memory
  bool isConverted = false;  // an earlier panel, or the other side, fills them

  constexpr int padded() const { return roundUp(count, kTileSide); }
};

struct Panel {
  std::array<PanelSide, 2> sides;
  int firstBatch = 0;
  int batches = 0;
  int firstK = 0;
  int depth = 0;
  bool isTriangle = false;  // lies on the diagonal, and nothing above that is wanted

  constexpr int steps() const { return ceilDiv(depth, kStepDepth); }
  // A slab is one plane of one matrix.
  constexpr int slabOf(int plane, int batch) const { return plane * batches + batch; }
  // A step's lines follow each other, as a stage holds them.
  constexpr int64_t lineAt(const PanelSide& side, int slab, int step, int line) const {
    return side.planes + ((int64_t{slab} * steps() + step) * side.padded() + line) * kStepDepth;
  }
  constexpr PatchGrid patches() const {
    return {sides[0].padded() / kPatchRows, sides[1].padded() / kPatchColumns};
  }
  // Whether an element is rebuilt. Those of the FP64 kernel's tiles all are.
  constexpr bool wants(int row, int column) const {
    return !isTriangle || column / kFallbackSide <= row / kFallbackSide;
  }
};

enum class Stage : uint8_t {
  survey,    // notes each line's norm, and gives the Verdict
  convert,   // a panel's lines -> planes
  multiply,  // planes -> products, added to those of the panel's earlier k
  rebuild,   // products -> the elements of D that the guard keeps, and masks for the others
  fallBack,  // those others, on the FP64 tensor cores
};

}  // namespace residues

struct ResidueStep {
  residues::Stage stage = residues::Stage::survey;
  GemmArgs whole;  // without a schedule
  double imaginaryAlpha = 0;
  double imaginaryBeta = 0;
  std::array<residues::Lines, 2> lines;
  int64_t notes = 0;  // of all lines; both operands share theirs if they are one matrix
  double tolerance = 0;
  double normOfBytes = 0;  // that the bounding planes scale a line to, at most
  int fixedModuli = 0;     // 0 if the survey is to choose
  int band = kDefaultBand;
  char* scratch = nullptr;
  residues::Offsets offsets;
  residues::Panel panel;

  template <class T>
  constexpr T* at(int64_t offset) const {
    void* const address = scratch + offset;
    return static_cast<T*>(address);
  }
  constexpr residues::Verdict& verdict() const { return *at<residues::Verdict>(0); }
  constexpr const residues::LineNote& noteOn(int side, int64_t batch, int line) const {
    return at<residues::LineNote>(offsets.notes)[lines[side != 0].noteAt(batch, line)];
  }
  constexpr int sidesWithNotes() const { return lines[1].firstNote == 0 ? 1 : 2; }
  constexpr residues::PatchGrid maskGrid() const {
    return {ceilDiv(lines[0].count, residues::kPatchRows),
            ceilDiv(lines[1].count, residues::kPatchColumns)};
  }
  constexpr residues::PatchMask& maskAt(int64_t batch, int row, int column) const {
    return at<residues::PatchMask>(offsets.masks)[maskGrid().at(batch, row, column)];
  }

  // The first part of a line's first element.
  constexpr const double* startOf(const residues::Lines& of, int64_t batch, int line) const {
    const int parts = partsOf(whole.problem);
    const Matrix& matrix = of.matrix;
    const double* const base =
        whole.problem.pointerArrays
            ? static_cast<const double* const*>(matrix.data)[batch]
            : static_cast<const double*>(matrix.data) + parts * batch * matrix.batchStride;
    return base + parts * (matrix.offset + line * of.lineStride);
  }
};

}  // namespace switchblas
