#include "tests/methods/cpu_residues.hpp"

#include <algorithm>
#include <complex>
#include <cstring>
#include <vector>

#include "kernels/residues/outlook.hpp"
#include "kernels/tma/stage_layout.hpp"

namespace switchblas::test {
namespace {

using namespace residues;

constexpr int kThreadsOfLine = 8;

template <int kParts>
class Emulation {
 public:
  explicit Emulation(const ResidueStep& step)
      : step_(step), p_(step.whole.problem), panel_(step.panel), k_(static_cast<int>(p_.k)) {}

  void run() const {
    if (step_.stage == Stage::survey) return survey();
    if (step_.stage == Stage::fallBack) return fallBack();
    for (int batch = 0; batch < panel_.batches && moduli() > 0; ++batch) {
      if (step_.stage == Stage::convert) {
        convert(0, batch);
        convert(1, batch);
      } else {
        step_.stage == Stage::multiply ? multiply(batch) : rebuild(batch);
      }
    }
  }

 private:
  static constexpr System kSystem = makeSystem(kParts);

  int moduli() const { return step_.verdict().moduli; }
  const Basis& basis() const { return kSystem.bases[moduli() - fewestModuli(kParts)]; }
  const Lines& linesOf(int side) const { return step_.lines[static_cast<size_t>(side)]; }

  // Zeros from `end` on.
  void read(int side, SampledLine at, int k, int end, double (&parts)[kParts]) const {
    const Lines& lines = linesOf(side);
    for (int part = 0; part < kParts; ++part) {
      parts[part] =
          k < end ? step_.startOf(lines, at.batch, at.line)[lines.depthStride * k * kParts + part]
                  : 0;
    }
  }

  void readMagnitudes(int side, SampledLine at, int k, int end, int32_t (&bytes)[kParts]) const {
    const LineNote& note = step_.noteOn(side, at.batch, at.line);
    double parts[kParts];
    read(side, at, k, note.isUsable() ? end : 0, parts);
    takeMagnitudes(parts, powerOfTwo(exponentFor(note, step_.normOfBytes)), bytes);
  }

  LineNote measured(int side, SampledLine at) const {
    const int segments = segmentsOf(k_);
    std::vector<std::array<Measure, kThreadsOfLine>> all(static_cast<size_t>(segments));
    for (int k = 0; k < k_; ++k) {
      double parts[kParts];
      read(side, at, k, k_, parts);
      include(all[static_cast<size_t>(k / kStepDepth % segments)][k % kThreadsOfLine], parts);
    }
    Measure line;
    for (auto& threads : all) {
      for (size_t distance = 1; distance < kThreadsOfLine; distance *= 2) {
        for (size_t i = 0; i < kThreadsOfLine; i += 2 * distance) {
          threads[i] = joined(threads[i], threads[i + distance]);
        }
      }
      line = joined(line, threads[0]);
    }
    return noteOf(line);
  }

  void multiplySample(int square) const {
    const auto bytesOf = [&](int side, int index) {
      std::vector<int8_t> planes(static_cast<size_t>(kParts * k_));
      for (int k = 0; k < k_; ++k) {
        int32_t bytes[kParts];
        readMagnitudes(side, sampledLine(step_, side, square, index), k, k_, bytes);
        for (int plane = 0; plane < kParts; ++plane) {
          planes.data()[plane * k_ + k] = static_cast<int8_t>(bytes[plane]);
        }
      }
      return planes;
    };
    std::array<std::vector<int8_t>, kSampleSide> rows;
    for (int row = 0; row < kSampleSide; ++row) rows.data()[row] = bytesOf(0, row);
    for (int column = 0; column < kSampleSide; ++column) {
      const std::vector<int8_t> b = bytesOf(1, column);
      for (int i = 0; i < kParts * kSampleSide; ++i) {
        const int64_t plane = i / kSampleSide;
        const int row = i % kSampleSide;
        step_.at<int32_t>(step_.offsets.samples)[plane * kSamples + sampleAt(square, row, column)] =
            dot(rows.data()[row].data() + plane * k_, b.data() + plane * k_, k_);
      }
    }
  }

  void survey() const {
    Outlook outlook;
    for (int side = 0; side < step_.sidesWithNotes(); ++side) {
      for (int64_t batch = 0; batch < p_.batch; ++batch) {
        for (int line = 0; line < linesOf(side).count; ++line) {
          const LineNote note = measured(side, {batch, line});
          step_.at<LineNote>(step_.offsets.notes)[linesOf(side).noteAt(batch, line)] = note;
          outlook.addLine(note, kSystem);
        }
      }
    }
    step_.verdict() = {step_.fixedModuli};
    if (step_.fixedModuli > 0) return;
    for (int square = 0; square < kSampleSquares; ++square) multiplySample(square);
    for (int sample = 0; sample < kSamples; ++sample) outlook.addSample<kParts>(step_, sample);
    step_.verdict() = {outlook.moduliFor(step_, kSystem)};
  }

  void convert(int operand, int batch) const {
    const PanelSide& side = panel_.sides[static_cast<size_t>(operand)];
    const int end = panel_.firstK + panel_.depth;
    for (int line = 0; line < side.count && !side.isConverted; ++line) {
      const SampledLine at{panel_.firstBatch + batch, side.first + line};
      const LineNote& note = step_.noteOn(operand, at.batch, at.line);
      const double scale = powerOfTwo(exponentFor(note, basis().longestNorm));
      for (int k = 0; k < panel_.steps() * kStepDepth; ++k) {
        const auto inLine = static_cast<unsigned>(k % kThreadsOfLine * 16 + k % kStepDepth / 8);
        const auto put = [&](int plane, auto byte) {
          step_.scratch[panel_.lineAt(side, panel_.slabOf(plane, batch), k / kStepDepth, 0) +
                        tma::swizzled(static_cast<unsigned>(line), inLine)] =
              static_cast<char>(byte);
        };
        int32_t magnitudes[kParts];
        readMagnitudes(operand, at, panel_.firstK + k, end, magnitudes);
        double parts[kParts];
        read(operand, at, panel_.firstK + k, note.isUsable() ? end : 0, parts);
        Digits digits[kParts];
        for (int part = 0; part < kParts; ++part) {
          put(part, magnitudes[part]);
          const bool flips = part == 1 && linesOf(operand).conjugated;
          digits[part] = digitsOf(parts[part] * (flips ? -scale : scale), panel_.firstK + k);
        }
        for (int index = 0; index < moduli(); ++index) {
          uint32_t bytes[kParts];
          takeResidues(digits, kSystem.moduli[index], bytes);
          for (int part = 0; part < kParts; ++part) {
            put(kParts * (1 + index) + part, bytes[part] ^ 0x80);
          }
        }
      }
    }
  }

  static int32_t dot(const int8_t* a, const int8_t* b, int count) {
    int32_t sum = 0;
    for (int k = 0; k < count; ++k) sum += a[k] * b[k];
    return sum;
  }

  // Line after line, without the swizzle.
  std::vector<int8_t> unpacked(const PanelSide& side, int slab) const {
    constexpr unsigned kPiece = 16;
    std::vector<int8_t> lines;
    for (unsigned line = 0; line < static_cast<unsigned>(side.count); ++line) {
      for (int step = 0; step < panel_.steps(); ++step) {
        for (unsigned byte = 0; byte < kStepDepth; byte += kPiece) {
          const int8_t* const piece =
              step_.at<int8_t>(panel_.lineAt(side, slab, step, 0) + tma::swizzled(line, byte));
          lines.insert(lines.end(), piece, piece + kPiece);
        }
      }
    }
    return lines;
  }

  // Calls `visit(row, column, place in its patch)` for each wanted element of the panel.
  template <class Visit>
  void forEachElement(Visit visit) const {
    for (int left = 0; left < panel_.sides[1].count; left += kPatchColumns) {
      for (int top = 0; top < panel_.sides[0].count; top += kPatchRows) {
        for (int i = 0; i < kPatchQuads * kQuad && panel_.wants(top, left); ++i) {
          const int row = top + rowInPatch(i / kQuad, i % kQuad);
          const int column = left + columnInPatch(i / kQuad, i % kQuad);
          if (row < panel_.sides[0].count && column < panel_.sides[1].count) visit(row, column, i);
        }
      }
    }
  }

  template <class T>
  T& resultAt(int64_t offset, int slab, int row, int column, int inPatch) const {
    return step_.at<T>(
        offset)[panel_.patches().at(slab, row, column) * kPatchQuads * kQuad + inPatch];
  }

  void multiply(int batch) const {
    const int depth = panel_.steps() * kStepDepth;
    const bool adds = panel_.firstK > 0;
    for (int plane = 0; plane < planesOf(moduli(), kParts); ++plane) {
      const int slab = panel_.slabOf(plane, batch);
      const std::vector<int8_t> a = unpacked(panel_.sides[0], slab);
      const std::vector<int8_t> b = unpacked(panel_.sides[1], slab);
      forEachElement([&](int row, int column, int inPatch) {
        const int32_t sum =
            dot(a.data() + int64_t{row} * depth, b.data() + int64_t{column} * depth, depth);
        if (plane < kParts) {
          auto& bound = resultAt<int32_t>(step_.offsets.bounds, slab, row, column, inPatch);
          bound = sum + (adds ? bound : 0);
          return;
        }
        const int index = plane / kParts - 1;
        auto& byte = resultAt<uint8_t>(step_.offsets.products, panel_.slabOf(plane - kParts, batch),
                                       row, column, inPatch);
        byte = static_cast<uint8_t>(
            coefficientOf(sum, adds ? byte : 0, basis().inverses[index], kSystem.moduli[index]));
      });
    }
  }

  void rebuild(int batch) const {
    forEachElement([&](int row, int column, int inPatch) {
      const int inD[] = {panel_.sides[0].first + row, panel_.sides[1].first + column};
      const int64_t matrix = panel_.firstBatch + batch;
      const ScaledLine a(step_.noteOn(0, matrix, inD[0]), basis(), step_.normOfBytes);
      const ScaledLine b(step_.noteOn(1, matrix, inD[1]), basis(), step_.normOfBytes);
      int32_t bounds[kParts];
      for (int plane = 0; plane < kParts; ++plane) {
        bounds[plane] = resultAt<int32_t>(step_.offsets.bounds, panel_.slabOf(plane, batch), row,
                                          column, inPatch);
      }
      PatchMask& mask = step_.maskAt(matrix, inD[0], inD[1]);
      if (inPatch == 0) mask = {};
      if (!keeps(a, b, bounds, step_.tolerance)) {
        mask.lanes[inPatch % kQuad] |= 1U << inPatch / kQuad;
        step_.verdict().refusesSome = 1;
        return;
      }
      Rebuilt rebuilt[kParts];
      for (int index = 0; index < moduli(); ++index) {
        uint32_t coefficients[kParts];
        for (int part = 0; part < kParts; ++part) {
          coefficients[part] =
              resultAt<uint8_t>(step_.offsets.products, panel_.slabOf(kParts * index + part, batch),
                                row, column, inPatch);
        }
        addCoefficients(coefficients, kSystem.moduli[index], basis().weights[index], rebuilt);
      }
      const auto part = [&](int i) { return unscaled(rebuilt[i].value(basis()), a, b); };
      store({inD[0], inD[1], matrix}, {part(0), kParts == 2 ? part(kParts - 1) : 0});
    });
  }

  void fallBack() const {
    constexpr int kSide = kFallbackSide / kParts;
    if (moduli() > 0 && step_.verdict().refusesSome == 0) return;
    for (int64_t i = 0; i < p_.m * p_.n * p_.batch; ++i) {
      const auto row = static_cast<int>(i % p_.m);
      const auto column = static_cast<int>(i / p_.m % p_.n);
      const int64_t batch = i / p_.m / p_.n;
      if (p_.operation == Operation::lowerTiles && column / kSide > row / kSide) continue;
      if (moduli() > 0 && !step_.maskAt(batch, row, column).has(row, column)) continue;
      const double* a = step_.startOf(linesOf(0), batch, row);
      const double* b = step_.startOf(linesOf(1), batch, column);
      double sums[2][2] = {};
      for (int64_t k = 0; k < k_; ++k) {
        for (int j = 0; j < kParts * kParts; ++j) {
          sums[j / 2][j % 2] += a[kParts * k * linesOf(0).depthStride + j / 2] *
                                b[kParts * k * linesOf(1).depthStride + j % 2];
        }
      }
      const double signOfA = linesOf(0).conjugated ? -1 : 1;
      const double signOfB = linesOf(1).conjugated ? -1 : 1;
      store({row, column, batch}, {sums[0][0] - signOfA * signOfB * sums[1][1],
                                   signOfA * sums[1][0] + signOfB * sums[0][1]});
    }
  }

  static std::complex<double> scaled(const Scalar& scalar, double imaginary,
                                     std::complex<double> value) {
    const auto* const parts = static_cast<const double*>(scalar.onDevice);
    const std::complex<double> factor(parts != nullptr ? parts[0] : scalar.value,
                                      parts != nullptr && kParts == 2 ? parts[1] : imaginary);
    if (factor.imag() != 0) return factor * value;
    return factor.real() == 0 ? 0 : factor.real() * value;
  }

  void store(Origin at, std::complex<double> sum) const {
    const Operands& o = step_.whole.operands;
    const auto elementOf = [&](const Matrix& matrix) {
      return step_.startOf({matrix, matrix.ld}, at.batch, static_cast<int>(at.column)) +
             kParts * at.row;
    };
    const double* const c = elementOf(o.c);
    std::complex<double> value =
        scaled(o.alpha, step_.imaginaryAlpha, sum) +
        scaled(o.beta, step_.imaginaryBeta, {c[0], kParts == 2 ? c[1] : 0});
    if (const auto* bias = static_cast<const double*>(o.bias.data)) {
      value += bias[at.batch * o.bias.batchStride + (o.bias.perColumn ? at.column : at.row)];
    }
    std::memcpy(const_cast<double*>(elementOf(o.d)), &value, kParts * sizeof(double));
  }

  const ResidueStep& step_;
  const Problem& p_;
  const Panel& panel_;
  int k_;
};

}  // namespace

void runResiduesOnCpu(const ResidueStep& step) {
  partsOf(step.whole.problem) == 1 ? Emulation<1>(step).run() : Emulation<2>(step).run();
}

}  // namespace switchblas::test
