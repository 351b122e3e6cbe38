#include "tools/harness/any_element.cuh"
#include "tools/harness/data_kinds.hpp"

namespace switchblas::harness {
namespace {

// Powers of two that a type can take.
struct Range {
  int span;  // either way, so that products still fit the sums
  int leastNormal;
  int largest;
};

__device__ Range rangeOf(DataType type) {
  if (type == DataType::f64) return {40, -1022, 1023};
  if (type == DataType::f16 || type == DataType::e5m2E4m3) return {5, -14, 15};
  return isFp8(type) ? Range{3, -6, 8} : Range{40, -126, 127};
}

class Die {
 public:
  __device__ explicit Die(uint64_t key) : state_(key) {}

  // In (0, 1].
  __device__ double unit() {
    state_ = randomBits(state_);
    return static_cast<double>((state_ >> 11) + 1) * 0x1p-53;
  }
  __device__ bool oneIn(double count) { return unit() * count <= 1; }
  __device__ double sign() { return oneIn(2) ? -1 : 1; }
  __device__ double normal() { return sqrt(-2 * log(unit())) * cospi(2 * unit()); }
  __device__ double within(double limit) { return rint((2 * unit() - 1) * limit); }
  __device__ double nonFinite() { return oneIn(3) ? nan("") : sign() * INFINITY; }

 private:
  uint64_t state_;
};

// One element, by the first line that has its values.
struct Spot {
  HardData data;
  Range range;
  int64_t line;
  int64_t k;
  int64_t depth;

  __device__ Die dieOf(uint64_t x, uint64_t y) const {
    return Die(randomBits(randomBits(data.seed) + x) + y);
  }
  __device__ double grade() const { return dieOf(~0ULL, k).within(0.75 * range.span); }
};

__device__ double tinyValue(Die& die, Range range) {
  return ldexp(die.sign() * die.unit(), range.leastNormal + (die.oneIn(2) ? 0 : 6));
}

// Logits with a deviation of 20, less about the largest of a line.
__device__ double softmaxOf(double normal, int64_t depth) {
  return fmin(1.0, exp(20 * (normal - 0.9 * sqrt(2 * log(static_cast<double>(depth))))));
}

__device__ double valueOfKind(const Spot& at) {
  Die die = at.dieOf(2 * at.line, at.k);
  const Range range = at.range;
  const bool isLone = at.line == at.data.loneLine && at.k == at.data.loneK;
  const double usual = die.normal();
  switch (at.data.kind) {
    case DataKind::normal:
      return usual;
    case DataKind::positive:
      return die.unit();
    case DataKind::cancelling:
      return (2 * at.k < at.depth ? 1 : -1) * (1 + usual / 1024);
    case DataKind::geluOutliers:
      return usual * normcdf(usual) * (at.dieOf(~0ULL, at.k).oneIn(50) ? 300 : 1);
    case DataKind::softmax:
      return softmaxOf(usual, at.depth);
    case DataKind::softmaxGradient:
      return softmaxOf(usual, at.depth) * die.normal() / 1024;
    case DataKind::gaussianKernel:
    case DataKind::narrowGaussian: {
      const double apart = at.dieOf(~1ULL, at.line).unit() - at.dieOf(~0ULL, at.k).unit();
      return exp((at.data.kind == DataKind::gaussianKernel ? -200 : -2e5) * apart * apart);
    }
    case DataKind::someTiny:
      return die.oneIn(1000) ? tinyValue(die, range) : usual;
    case DataKind::permutation:
      return at.k == at.line * 77 % at.depth ? 1 : 0;
    case DataKind::sparse:
      return die.oneIn(100) ? usual : 0;
    case DataKind::integers:
      return die.within(fmin(0x1p24 / static_cast<double>(at.depth), ldexp(1.0, range.largest)));
    case DataKind::graded:
      return usual * exp2(at.grade());
    case DataKind::hugeInEachLine:
      return at.k == at.line * 77 % at.depth ? ldexp(die.sign() * (1 + die.unit()), range.span)
                                             : usual;
    case DataKind::wide:
      return usual * exp2(die.within(range.span));
    case DataKind::subnormal:
      return ldexp(die.sign() * die.unit(), range.leastNormal);
    case DataKind::nearLargest:
      return ldexp(die.sign() * (1 + 0.7 * die.unit()), range.largest);
    case DataKind::someNonFinite:
      return die.oneIn(4 * static_cast<double>(at.depth)) ? die.nonFinite() : usual;
    case DataKind::masked:
      return at.line % 3 == 0 && at.k > at.data.loneK ? -HUGE_VAL : usual;
    case DataKind::loneHuge:
      return isLone ? ldexp(die.sign(), min(range.largest, 70)) : usual;
    case DataKind::loneTiny:
      return isLone ? tinyValue(die, range) : usual;
    case DataKind::loneNonFinite:
      return isLone ? die.nonFinite() : usual;
  }
  return usual;
}

__device__ double valueOfPartner(const Spot& at) {
  Die die = at.dieOf(2 * at.line + 1, at.k);
  switch (at.data.kind) {
    case DataKind::positive:
    case DataKind::masked:
      return die.unit();
    case DataKind::cancelling:
      return 1 + die.normal() / 1024;
    case DataKind::permutation:
    case DataKind::wide:
      return die.normal() * exp2(die.within(at.range.span));
    case DataKind::integers:
      return die.within(1);
    case DataKind::graded:
      return die.normal() * exp2(-at.grade());
    case DataKind::subnormal:
      return ldexp(die.normal(), at.range.span);
    case DataKind::nearLargest:
      return ldexp(die.sign() * die.unit(), max(-14, at.range.leastNormal));
    default:
      return die.normal();
  }
}

// Integers get the pattern of the kind, out to both ends of their range.
__device__ double fitted(double value, DataType type, DataKind kind) {
  if (type != DataType::i8) return value;
  return fmax(-128.0, fmin(127.0, isExact(kind) ? value : 64 * value));
}

__global__ void fillHardInputs(Problem problem, Matrix matrix, bool isB, HardData data) {
  const int parts = partsOf(problem);
  const Extent stored = inParts(isB ? storedB(problem) : storedA(problem), problem);
  const bool isKMajor = isB ? !transposesB(problem.layout) : transposesA(problem.layout);
  const DataType type = isB ? elementTypeOfB(problem.input) : problem.input;
  const int64_t count =
      stored.rows * stored.columns * (matrix.batchStride == 0 ? 1 : problem.batch);
  for (int64_t index = firstIndex(); index < count; index += indexStride()) {
    const Position at = positionOf(index, stored);
    const Spot spot{data, rangeOf(type), data.twinOf(isKMajor ? at.column : at.row / parts, isB),
                    isKMajor ? at.row : parts * at.column + at.row % parts, parts * problem.k};
    const double value = data.holds(isB) ? valueOfKind(spot) : valueOfPartner(spot);
    store(addressOf(matrix, type, at), type, fitted(value, type, data.kind));
  }
}

__global__ void fillHardPeriodic(Matrix matrix, Extent extent, int64_t count, DataType type) {
  for (int64_t index = firstIndex(); index < count; index += indexStride()) {
    const Position at = positionOf(index, extent);
    const int64_t row = at.row % kPeriod;
    const int64_t column = at.column % kPeriod;
    Die die(min(row, column) * kPeriod + max(row, column));
    store(addressOf(matrix, type, at), type, die.sign() * (0.5 + die.unit()));
  }
}

}  // namespace

void fillInput(const Gpu& gpu, const Problem& problem, const Matrix& matrix, bool isB,
               const HardData& data) {
  const int64_t count = (isB ? problem.n : problem.m) * problem.k * problem.batch;
  fillHardInputs<<<blocksFor(count), kThreads, 0, gpu.stream()>>>(problem, inParts(matrix, problem),
                                                                  isB, data);
  check(cudaGetLastError(), "filling inputs");
}

void fillInputs(const Gpu& gpu, const Problem& problem, const Operands& operands,
                const HardData& data) {
  fillInput(gpu, problem, operands.a, false, data);
  fillInput(gpu, problem, operands.b, true, data);
}

void fillPeriodic(const Gpu& gpu, const Matrix& matrix, Extent extent, int64_t batch,
                  DataType type) {
  const int64_t count = extent.rows * extent.columns * batch;
  fillHardPeriodic<<<blocksFor(count), kThreads, 0, gpu.stream()>>>(matrix, extent, count, type);
  check(cudaGetLastError(), "filling memory");
}

}  // namespace switchblas::harness
