#include <cfloat>
#include <climits>
#include <sstream>

#include "tools/checker/inspector.hpp"
#include "tools/harness/any_element.cuh"

namespace switchblas::checker {
namespace {

using namespace harness;

constexpr int kSide = 32;
constexpr int kColumnsPerThread = kSide * kSide / kThreads;
constexpr int kExamples = 3;
constexpr int kDamageKinds = 3;

using Count = unsigned long long;

struct Example {
  Position at;
  double got;
  double want;
};

// The smallest and largest value noted. All zeros is the empty state.
struct Span {
  Count complementOfLeast;
  Count most;

  __device__ void note(Count value) {
    if (~value > complementOfLeast) atomicMax(&complementOfLeast, ~value);
    if (value > most) atomicMax(&most, value);
  }
};

std::ostream& operator<<(std::ostream& out, const Span& span) {
  return out << ~span.complementOfLeast << ".." << span.most;
}

struct Findings {
  Count wrong;
  Count notNumbers;
  Span rows;
  Span columns;
  Span batches;
  Example examples[kExamples];
  Count unlikeTwins;
  Count unlikeMirrors;
  Example unlike;
  Count damagedBytes[kDamageKinds];
  Span damagedOffsets[kDamageKinds];
};

struct Expectation {
  double value;
  double tolerance;
};

// Relative to the sum of the magnitudes of all terms. Several times what honest rounding gives.
__device__ double sumTolerance(const Problem& problem, Activation activation) {
  if (problem.output == DataType::i32) return 0;
  if (problem.output == DataType::f64) return 0x1p-48;
  if (problem.precision == Precision::tf32) return 0x1.4p-10;
  if (isFp8(problem.input)) return problem.precision == Precision::fastSums ? 0x1p-8 : 0x1p-9;
  return activation == Activation::gelu ? 0x1p-17 : 0x1p-19;
}

// What each rounding or truncation along k can add to that, if all go one way.
__device__ double driftTolerance(const Problem& problem) {
  const auto k = static_cast<double>(problem.k);
  if (problem.output == DataType::i32) return 0;
  if (problem.output == DataType::f64) return k * 0x1p-52;
  if (!isFp8(problem.input)) return k * 0x1p-23;
  return (problem.precision == Precision::fastSums ? k : fmin(k, 128.0)) * 0x1p-13;
}

__device__ double underflowTolerance(const Problem& problem) {
  if (problem.output == DataType::i32) return 0;
  const double least = problem.output == DataType::f64 ? 0x1p-1074 : 0x1p-149;
  return 4 * (static_cast<double>(problem.k) + 16) * least;
}

__device__ double outputTolerance(DataType type, double value) {
  if (type == DataType::bf16) return 0x1.1p-8 * fabs(value) + 0x1p-133;
  if (type == DataType::e4m3) return 0x1.1p-4 * fabs(value) + 0x1p-10;
  if (type == DataType::e5m2E4m3) return 0x1.1p-3 * fabs(value) + 0x1p-17;
  return type == DataType::f16 ? 0x1.1p-11 * fabs(value) + 0x1p-24 : 0;
}

__device__ double saturated(double value, Fp8Format format) {
  const double largest = format == Fp8Format::e4m3 ? 448 : 57344;
  return format != Fp8Format::none && fabs(value) > largest ? copysign(largest, value) : value;
}

// Tensor cores and TF32 treat a subnormal input as if it had the least normal exponent.
__device__ double weightOf(double input, const Problem& problem) {
  if (input == 0 || (sizeOf(problem.input) >= 4 && problem.precision != Precision::tf32)) {
    return fabs(input);
  }
  const double leastNormal = isFp8(problem.input)             ? 0x1p-6
                             : problem.input == DataType::f16 ? 0x1p-14
                                                              : 0x1p-126;
  return fmax(fabs(input), leastNormal);
}

struct Sum {
  double value;
  double magnitude;
};

// Here and in judgeAll() a complex product has twice its m and k, and a row of C and D for each
// part. `other` is the sum of the element's other part.
__device__ Expectation expect(const Problem& problem, const Operands& operands, Position at,
                              Sum own, Sum other, ImaginaryParts imaginary, Accuracy accuracy) {
  if (isHerk(problem) && at.row == 2 * at.column + 1) return {0, 0};
  const double alpha = operands.alpha.value * scaleOf(operands, at);
  double value = alpha == 0 ? 0 : alpha * own.value;
  double magnitude = alpha == 0 ? 0 : fabs(alpha) * own.magnitude;
  const auto add = [&](double term) {
    value += term;
    magnitude += fabs(term);
  };
  const auto elementOfC = [&](int64_t row) {
    return load(addressOf(operands.c, problem.output, {row, at.column, at.batch}), problem.output);
  };
  if (operands.beta.value != 0) add(operands.beta.value * elementOfC(at.row));
  const double signOfOther = at.row % 2 == 0 ? -1 : 1;
  if (imaginary.alpha != 0) {
    value += signOfOther * imaginary.alpha * other.value;
    magnitude += fabs(imaginary.alpha) * other.magnitude;
  }
  if (imaginary.beta != 0) add(signOfOther * imaginary.beta * elementOfC(at.row ^ 1));
  if (const Bias& bias = operands.bias; bias.data != nullptr) {
    const Position index{bias.perColumn ? at.column : at.row, 0, at.batch};
    add(load(addressOf({bias.data, 0, bias.batchStride}, bias.type, index), bias.type));
  }
  value = saturated(activate(value, operands.activation), problem.fp8Output);
  if (accuracy == Accuracy::exact) return {roundTo(typeOfD(problem), value), 0};
  const double drift = accuracy == Accuracy::worstCase ? driftTolerance(problem) : 0;
  return {value, (sumTolerance(problem, operands.activation) + drift) * magnitude +
                     underflowTolerance(problem) + outputTolerance(typeOfD(problem), value)};
}

__device__ bool meets(double got, DataType type, Expectation want) {
  if (got == want.value || (isnan(got) && isnan(want.value))) return true;
  if (!isfinite(want.value) || !isfinite(want.tolerance)) return false;
  if (isinf(got)) return roundTo(type, want.value + copysign(want.tolerance, got)) == got;
  return fabs(got - want.value) <= want.tolerance;
}

__device__ void noteWrong(Position at, double got, double want, Findings& findings) {
  const Count earlier = atomicAdd(&findings.wrong, 1);
  if (earlier < kExamples) findings.examples[earlier] = {at, got, want};
  if (isnan(got)) atomicAdd(&findings.notNumbers, 1);
  findings.rows.note(at.row);
  findings.columns.note(at.column);
  findings.batches.note(at.batch);
}

__device__ void judge(const Problem& problem, const Matrix& d, Position at, Expectation want,
                      Findings& findings) {
  const bool isResult = isComputed(problem, at.row / partsOf(problem), at.column);
  if (!isResult && problem.operation == Operation::syrk) return;
  const DataType type = typeOfD(problem);
  void* const element = addressOf(d, type, at);
  const double got = load(element, type);
  setBytes(element, type, kGuardByte);
  // A complex scalar's zero part may turn Inf into NaN.
  const bool isSpoilt = problem.form == Form::complex && !isfinite(want.value) && !isfinite(got);
  if (isResult && !isSpoilt && !meets(got, type, want)) noteWrong(at, got, want.value, findings);
}

// A block takes kSide x kSide outputs at a time, and a thread a few columns of one row of them.
__global__ void __launch_bounds__(kThreads)
    judgeAll(Problem problem, Operands operands, Accuracy accuracy, ImaginaryParts imaginary,
             Findings* findings) {
  __shared__ double a[kSide][kSide];  // [k][row]
  __shared__ double b[kSide][kSide];  // [column][k]
  const auto lane = static_cast<int>(threadIdx.x % kSide);
  const auto first = static_cast<int>(threadIdx.x / kSide * kColumnsPerThread);
  const Extent tiles{ceilDiv(problem.m, kSide), ceilDiv(problem.n, kSide)};
  for (int64_t index = blockIdx.x; index < tiles.rows * tiles.columns * problem.batch;
       index += gridDim.x) {
    const Position tile = positionOf(index, tiles);
    const int64_t row = tile.row * kSide + lane;
    const int64_t column = tile.column * kSide + first;
    double sums[kColumnsPerThread] = {};
    double magnitudes[kColumnsPerThread] = {};
    for (int64_t k = 0; k < problem.k; k += kSide) {
      const int depth = static_cast<int>(min(problem.k - k, int64_t{kSide}));
      __syncthreads();
      for (int i = 0; i < kColumnsPerThread; ++i) {
        const bool inA = row < problem.m && first + i < depth;
        const bool inB = column + i < problem.n && lane < depth;
        a[first + i][lane] =
            inA ? loadRealA(problem, operands, {row, k + first + i, tile.batch}) : 0;
        b[first + i][lane] =
            inB ? loadRealB(problem, operands, {k + lane, column + i, tile.batch}) : 0;
      }
      __syncthreads();
#pragma unroll
      for (int i = 0; i < kColumnsPerThread; ++i) {
        if (row >= problem.m || column + i >= problem.n) continue;
        double sum = 0;
        double magnitude = 0;
        for (int step = 0; step < depth; ++step) {
          sum += a[step][lane] * b[first + i][step];
          magnitude += weightOf(a[step][lane], problem) * weightOf(b[first + i][step], problem);
        }
        // These kSide values of k lie within one block.
        const double scale = blockScaleOf(problem, operands, {row, column + i}, k);
        sums[i] += scale * sum;
        magnitudes[i] += fabs(scale) * magnitude;
      }
    }
#pragma unroll
    for (int i = 0; i < kColumnsPerThread; ++i) {
      const Position at{row, column + i, tile.batch};
      const Sum own{sums[i], magnitudes[i]};
      const Sum other{__shfl_xor_sync(~0U, own.value, 1), __shfl_xor_sync(~0U, own.magnitude, 1)};
      if (at.row >= problem.m || at.column >= problem.n) continue;
      judge(problem, operands.d, at, expect(problem, operands, at, own, other, imaginary, accuracy),
            *findings);
    }
  }
}

// Holds each unknown to its equation, given the unknowns before it as they were found.
__global__ void judgeUnknowns(Problem problem, Operands operands, Findings* findings) {
  const DataType type = problem.output;
  const double largest = type == DataType::f64 ? DBL_MAX : FLT_MAX;
  const double share = sumTolerance(problem, Activation::none) + driftTolerance(problem);
  for (int64_t index = firstIndex(); index < problem.m * problem.n; index += indexStride()) {
    const Equation equation{problem, operands, positionOf(index, storedC(problem))};
    const int64_t own = equation.ownTerm();
    const double got = equation.unknown(own);
    if (operands.alpha.value == 0) {
      if (got != 0) noteWrong(equation.at, got, 0, *findings);
      continue;
    }
    const double given = load(addressOf(operands.c, type, equation.at), type);
    double rest = operands.alpha.value * given;
    double magnitude = fabs(rest);
    bool isSpoilt = !isfinite(given);
    for (int64_t term = equation.firstTerm(); term < equation.endOfTerms(); ++term) {
      if (term == own) continue;
      const double unknown = equation.unknown(term);
      const double product = equation.factor(term) * unknown;
      rest -= product;
      magnitude += fabs(product);
      isSpoilt |= !isfinite(unknown);
    }
    const double diagonal = equation.factor(own);
    const double want = rest / diagonal;
    const double tolerance = (share * magnitude + underflowTolerance(problem)) / fabs(diagonal) +
                             underflowTolerance(problem);
    const bool mayOverflow = !(magnitude / fmin(fabs(diagonal), 1.0) < largest / 2);
    const bool isRight = isSpoilt ? !isfinite(got) : mayOverflow || fabs(got - want) <= tolerance;
    if (!isRight) noteWrong(equation.at, got, want, *findings);
  }
}

__global__ void judgeTwins(Problem problem, Matrix d, HardData data, bool isSymmetric,
                           Findings* findings) {
  const auto valueAt = [&](Position at) {
    return load(addressOf(d, typeOfD(problem), at), typeOfD(problem));
  };
  // HERK's diagonal has a rule of its own.
  const auto isComparable = [&](int64_t row, int64_t column) {
    return isComputed(problem, row, column) && (row != column || !isHerk(problem));
  };
  const int parts = partsOf(problem);
  const Extent extent = inParts(storedC(problem), problem);
  for (int64_t index = firstIndex(); index < extent.rows * extent.columns * problem.batch;
       index += indexStride()) {
    const Position at = positionOf(index, extent);
    const int64_t row = at.row / parts;
    if (!isComparable(row, at.column)) continue;
    const double got = valueAt(at);
    const auto compare = [&](Position other, Count& unlike) {
      if (!isComparable(other.row, other.column)) return;
      const double want = valueAt({other.row * parts + at.row % parts, other.column, other.batch});
      const bool isSame =
          parts == 2 ? got == want : __double_as_longlong(got) == __double_as_longlong(want);
      if (isSame || (isnan(got) && isnan(want))) return;
      if (atomicAdd(&unlike, 1) == 0) findings->unlike = {at, got, want};
    };
    compare({data.twinOf(row, false), data.twinOf(at.column, true)}, findings->unlikeTwins);
    if (isSymmetric) compare({at.column, row, at.batch}, findings->unlikeMirrors);
  }
}

__global__ void compareWords(int kind, const uint64_t* found, const uint64_t* expected,
                             int64_t count, Findings* findings) {
  for (int64_t index = firstIndex(); index < count; index += indexStride()) {
    const uint64_t want = expected == nullptr ? 0x0101010101010101u * kGuardByte : expected[index];
    uint64_t difference = found[index] ^ want;
    for (int byte = 0; difference != 0; ++byte, difference >>= 8) {
      if ((difference & 0xff) == 0) continue;
      atomicAdd(&findings->damagedBytes[kind], 1);
      findings->damagedOffsets[kind].note(index * sizeof(uint64_t) + byte);
    }
  }
}

__global__ void eraseAll(Problem problem, Matrix d) {
  for (int64_t index = firstIndex(); index < problem.m * problem.n; index += indexStride()) {
    setBytes(addressOf(d, problem.output, positionOf(index, storedC(problem))), problem.output,
             kGuardByte);
  }
}

__global__ void storeOne(void* address, DataType type, double value) {
  store(address, type, value);
}

std::string describe(const Findings& findings) {
  constexpr const char* kDamageNames[kDamageKinds] = {
      "written around D", "written past the scratch", "differ between two runs"};
  std::ostringstream text;
  text.precision(8);
  if (findings.wrong > 0) {
    text << ' ' << findings.wrong << " wrong (" << findings.notNumbers << " NaN) in rows "
         << findings.rows << ", columns " << findings.columns << ", batches " << findings.batches;
    for (Count i = 0; i < std::min<Count>(findings.wrong, kExamples); ++i) {
      const auto& [at, got, want] = findings.examples[i];
      text << "; (" << at.row << ',' << at.column << ',' << at.batch << ") got " << got << " want "
           << want;
    }
    text << ';';
  }
  if (findings.unlikeTwins + findings.unlikeMirrors > 0) {
    const auto& [at, got, want] = findings.unlike;
    text << ' ' << findings.unlikeTwins << " differ from an equal row or column and "
         << findings.unlikeMirrors << " from their mirror image; (" << at.row << ',' << at.column
         << ',' << at.batch << ") is " << std::hexfloat << got << ", not " << want << ';';
  }
  for (int kind = 0; kind < kDamageKinds; ++kind) {
    if (findings.damagedBytes[kind] == 0) continue;
    text << ' ' << findings.damagedBytes[kind] << " bytes " << kDamageNames[kind] << ", at offsets "
         << findings.damagedOffsets[kind] << ';';
  }
  return text.str();
}

}  // namespace

Inspector::Inspector(const Gpu& gpu) : gpu_(gpu), findings_(sizeof(Findings)) { clear(); }

void Inspector::judgeAndErase(const Problem& problem, const Operands& operands, Accuracy accuracy,
                              ImaginaryParts imaginary) {
  if (problem.operation == Operation::trsm) {
    const unsigned blocks = blocksFor(problem.m * problem.n);
    judgeUnknowns<<<blocks, kThreads, 0, gpu_.stream()>>>(problem, operands,
                                                          findings_.data<Findings>());
    eraseAll<<<blocks, kThreads, 0, gpu_.stream()>>>(problem, operands.d);
    return check(cudaGetLastError(), "judging a solution");
  }
  Problem real = problem;
  real.m *= partsOf(problem);
  real.k *= partsOf(problem);
  Operands parts = operands;
  parts.c = inParts(operands.c, problem);
  parts.d = inParts(operands.d, problem);
  const int64_t tiles = ceilDiv(real.m, kSide) * ceilDiv(real.n, kSide) * real.batch;
  judgeAll<<<blocksFor(tiles, 1), kThreads, 0, gpu_.stream()>>>(real, parts, accuracy, imaginary,
                                                                findings_.data<Findings>());
  check(cudaGetLastError(), "judging a result");
}

void Inspector::compareTwins(const Problem& problem, const Matrix& d, const HardData& data,
                             bool isSymmetric) {
  judgeTwins<<<blocksFor(problem.m * problem.n * problem.batch), kThreads, 0, gpu_.stream()>>>(
      problem, inParts(d, problem), data, isSymmetric, findings_.data<Findings>());
  check(cudaGetLastError(), "comparing equal rows");
}

void Inspector::compare(Damage kind, const void* found, const void* expected, int64_t bytes) {
  const int64_t count = bytes / static_cast<int64_t>(sizeof(uint64_t));
  compareWords<<<blocksFor(count), kThreads, 0, gpu_.stream()>>>(
      static_cast<int>(kind), static_cast<const uint64_t*>(found),
      static_cast<const uint64_t*>(expected), count, findings_.data<Findings>());
  check(cudaGetLastError(), "comparing buffers");
}

std::string Inspector::takeFindings() {
  std::string text = describe(gpu_.download<Findings>(findings_.data(), 1).front());
  if (!text.empty()) clear();
  return text;
}

void Inspector::clear() {
  check(cudaMemsetAsync(findings_.data(), 0, sizeof(Findings), gpu_.stream()), "clearing findings");
}

void setElement(const Gpu& gpu, void* address, DataType type, double value) {
  storeOne<<<1, 1, 0, gpu.stream()>>>(address, type, value);
  check(cudaGetLastError(), "setting an element");
}

}  // namespace switchblas::checker
