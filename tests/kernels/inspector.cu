#include <climits>
#include <sstream>

#include "tests/kernels/inspector.hpp"
#include "tools/harness/any_element.cuh"

namespace switchblas::test {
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
  Count damagedBytes[kDamageKinds];
  Span damagedOffsets[kDamageKinds];
};

struct Expectation {
  double value;
  double tolerance;
};

__device__ double roundTo(DataType type, double value) {
  alignas(double) char element[sizeof(double)];
  store(element, type, value);
  return load(element, type);
}

__device__ double activate(double x, Activation activation) {
  if (activation == Activation::relu) return fmax(x, 0.0);
  if (activation == Activation::none) return x;
  return 0.5 * x * (1 + tanh(0.7978845608028654 * (x + 0.044715 * x * x * x)));
}

// Relative to the sum of the magnitudes of all terms. Several times what honest rounding gives.
__device__ double sumTolerance(const Problem& problem, Activation activation) {
  if (problem.output == DataType::i32) return 0;
  if (problem.output == DataType::f64) return 0x1p-48;
  if (problem.precision == Precision::tf32) return 0x1.4p-10;
  if (isFp8(problem.input)) return problem.precision == Precision::fastSums ? 0x1p-8 : 0x1p-9;
  return activation == Activation::gelu ? 0x1p-17 : 0x1p-19;
}

__device__ double outputTolerance(DataType type, double value) {
  if (type == DataType::bf16) return 0x1.1p-8 * fabs(value);
  return type == DataType::f16 ? 0x1.1p-11 * fabs(value) + 0x1p-24 : 0;
}

__device__ Expectation expect(const Problem& problem, const Operands& operands, Position at,
                              double sum, double magnitude, bool mustBeExact) {
  const double alpha = operands.alpha.value * scaleOf(operands, at);
  double value = alpha == 0 ? 0 : alpha * sum;
  magnitude = alpha == 0 ? 0 : fabs(alpha) * magnitude;
  const auto add = [&](double term) {
    value += term;
    magnitude += fabs(term);
  };
  if (operands.beta.value != 0) {
    add(operands.beta.value * load(addressOf(operands.c, problem.output, at), problem.output));
  }
  if (const Bias& bias = operands.bias; bias.data != nullptr) {
    const Position index{bias.perColumn ? at.column : at.row, 0, at.batch};
    add(load(addressOf({bias.data, 0, bias.batchStride}, bias.type, index), bias.type));
  }
  value = activate(value, operands.activation);
  if (mustBeExact) return {roundTo(problem.output, value), 0};
  return {value, sumTolerance(problem, operands.activation) * magnitude +
                     outputTolerance(problem.output, value)};
}

__device__ void judge(void* element, DataType type, Position at, Expectation want,
                      Findings& findings) {
  const double got = load(element, type);
  setBytes(element, type, kGuardByte);
  if (fabs(got - want.value) <= want.tolerance) return;
  const Count earlier = atomicAdd(&findings.wrong, 1);
  if (earlier < kExamples) findings.examples[earlier] = {at, got, want.value};
  if (isnan(got)) atomicAdd(&findings.notNumbers, 1);
  findings.rows.note(at.row);
  findings.columns.note(at.column);
  findings.batches.note(at.batch);
}

// A block takes kSide x kSide outputs at a time, and a thread a few columns of one row of them.
__global__ void __launch_bounds__(kThreads)
    judgeAll(Problem problem, Operands operands, bool mustBeExact, Findings* findings) {
  __shared__ double a[kSide][kSide];  // [k][row]
  __shared__ double b[kSide][kSide];  // [column][k]
  const int lane = threadIdx.x % kSide;
  const int first = threadIdx.x / kSide * kColumnsPerThread;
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
        a[first + i][lane] = inA ? loadA(problem, operands, {row, k + first + i, tile.batch}) : 0;
        b[first + i][lane] = inB ? loadB(problem, operands, {k + lane, column + i, tile.batch}) : 0;
      }
      __syncthreads();
      for (int step = 0; step < depth; ++step) {
#pragma unroll
        for (int i = 0; i < kColumnsPerThread; ++i) {
          sums[i] += a[step][lane] * b[first + i][step];
          magnitudes[i] += fabs(a[step][lane]) * fabs(b[first + i][step]);
        }
      }
    }
#pragma unroll
    for (int i = 0; i < kColumnsPerThread; ++i) {
      const Position at{row, column + i, tile.batch};
      if (at.row >= problem.m || at.column >= problem.n) continue;
      judge(addressOf(operands.d, problem.output, at), problem.output, at,
            expect(problem, operands, at, sums[i], magnitudes[i], mustBeExact), *findings);
    }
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
  for (int kind = 0; kind < kDamageKinds; ++kind) {
    if (findings.damagedBytes[kind] == 0) continue;
    text << ' ' << findings.damagedBytes[kind] << " bytes " << kDamageNames[kind] << ", at offsets "
         << findings.damagedOffsets[kind] << ';';
  }
  return text.str();
}

}  // namespace

Inspector::Inspector(const Gpu& gpu) : gpu_(gpu), findings_(sizeof(Findings)) { clear(); }

void Inspector::judgeAndErase(const Problem& problem, const Operands& operands, bool mustBeExact) {
  const int64_t tiles = ceilDiv(problem.m, kSide) * ceilDiv(problem.n, kSide) * problem.batch;
  judgeAll<<<blocksFor(tiles, 1), kThreads, 0, gpu_.stream()>>>(problem, operands, mustBeExact,
                                                                findings_.data<Findings>());
  check(cudaGetLastError(), "judging a result");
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

}  // namespace switchblas::test
