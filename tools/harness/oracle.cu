#include <cmath>
#include <limits>

#include "tools/harness/any_element.cuh"
#include "tools/harness/oracle.hpp"

namespace switchblas::harness {
namespace {

struct Sample {
  void* address;
  void* addressOfC;  // null if C is not read
  double valueOfC;
  double exact;
  double magnitude;  // this element of |A||B|
  // Of its squares in the normwise error. The few elements on the diagonal of X X' are so large
  // that they would decide it alone.
  double weight;
  double result;
};

int sampleCount(const Problem& problem) {
  return static_cast<int>(
      std::min<int64_t>(problem.m * problem.n * problem.batch, Oracle::kSamples));
}

// Every output if there are few. Otherwise the corners, where tiles are ragged, then random ones.
__device__ Position samplePosition(const Problem& p, int sample) {
  const int64_t outputs = p.m * p.n * p.batch;
  if (outputs <= Oracle::kSamples) return positionOf(sample, storedC(p));
  if (sample >= 8)
    return positionOf(static_cast<int64_t>(randomBits(sample) % outputs), storedC(p));
  return {(sample & 1) * (p.m - 1), (sample >> 1 & 1) * (p.n - 1), (sample >> 2) * (p.batch - 1)};
}

// A sample that falls outside the triangle takes its mirror image. `at.row` counts parts.
__device__ Position inTriangle(const Problem& p, Position at) {
  const int parts = partsOf(p);
  if (isComputed(p, at.row / parts, at.column)) return at;
  return {at.column * parts + at.row % parts, at.row / parts, at.batch};
}

struct Sum {
  double value = 0;
  double magnitude = 0;

  __device__ void add(double term) {
    value += term;
    magnitude += fabs(term);
  }
};

// Of all the block's threads, for the first of them.
__device__ Sum sumOverBlock(Sum own) {
  __shared__ double values[kThreads];
  __shared__ double magnitudes[kThreads];
  const auto thread = static_cast<int>(threadIdx.x);
  values[thread] = own.value;
  magnitudes[thread] = own.magnitude;
  for (int half = kThreads / 2; half > 0; half /= 2) {
    __syncthreads();
    if (thread >= half) continue;
    values[thread] += values[thread + half];
    magnitudes[thread] += magnitudes[thread + half];
  }
  return {values[thread], magnitudes[thread]};
}

// C is half the product, so that it weighs in the error and nothing cancels.
__device__ void addEpilogue(Sample& sample, const Problem& problem, const Operands& operands,
                            DataType typeOfC, Position at) {
  double added = 0;
  if (operands.beta.value != 0) {
    sample.addressOfC = addressOf(operands.c, typeOfC, at, problem.pointerArrays);
    sample.valueOfC = roundTo(typeOfC, sample.exact / 2);
    added = operands.beta.value * sample.valueOfC;
  }
  if (const Bias& bias = operands.bias; bias.data != nullptr) {
    added += load(addressOf({bias.data}, bias.type, {at.row}), bias.type);
  }
  sample.exact = activate(sample.exact + added, operands.activation);
  sample.magnitude += fabs(added);
}

// One block for each sample, with its threads along k.
__global__ void multiplySamples(Problem problem, Spread spread, Operands operands, DataType typeOfC,
                                Sample* samples) {
  Position at = inTriangle(problem, samplePosition(problem, static_cast<int>(blockIdx.x)));
  if (problem.form == Form::grouped) at.column = at.column * spread.columnsOf(at.batch) / problem.n;
  Sum sum;
  for (int64_t i = threadIdx.x; i < problem.k; i += kThreads) {
    sum.add(loadRealA(problem, operands, {at.row, i, at.batch}) *
            loadRealB(problem, operands, {i, at.column, at.batch}) *
            blockScaleOf(problem, operands, at, i));
  }
  sum = sumOverBlock(sum);
  if (threadIdx.x > 0) return;
  const double scale = scaleOf(operands, at);
  const bool isSumOfSquares = isSymmetricProduct(problem) && at.row / partsOf(problem) == at.column;
  Sample sample{.address = addressOf(operands.d, problem.output, at, problem.pointerArrays),
                .exact = scale * sum.value,
                .magnitude = fabs(scale) * sum.magnitude,
                .weight = isSumOfSquares ? 1 / static_cast<double>(problem.k) : 1};
  addEpilogue(sample, problem, operands, typeOfC, at);
  samples[blockIdx.x] = sample;
}

// Likewise. It multiplies the solution in D by the triangle, which should give C.
__global__ void multiplyBack(Problem problem, Operands operands, Sample* samples) {
  const Equation equation{problem, operands, samplePosition(problem, static_cast<int>(blockIdx.x))};
  Sum sum;
  for (int64_t i = equation.firstTerm() + threadIdx.x; i < equation.endOfTerms(); i += kThreads) {
    sum.add(equation.factor(i) * equation.unknown(i));
  }
  sum = sumOverBlock(sum);
  if (threadIdx.x > 0) return;
  samples[blockIdx.x] = {
      .exact = load(addressOf(operands.c, problem.output, equation.at), problem.output),
      .magnitude = sum.magnitude,
      .weight = 1,
      .result = sum.value};
}

__global__ void resetResults(const Sample* samples, int count, DataType typeOfC, DataType typeOfD) {
  if (firstIndex() >= count) return;
  const Sample& sample = samples[firstIndex()];
  if (sample.addressOfC != sample.address) setBytes(sample.address, typeOfD, 0xff);
  if (sample.addressOfC != nullptr) store(sample.addressOfC, typeOfC, sample.valueOfC);
}

__global__ void gatherResults(Sample* samples, int count, DataType type) {
  if (firstIndex() >= count) return;
  Sample& sample = samples[firstIndex()];
  sample.result = load(sample.address, type);
}

Error measure(const std::vector<Sample>& samples) {
  constexpr double kInfinity = std::numeric_limits<double>::infinity();
  double squaredDifference = 0;
  double squaredExact = 0;
  double worst = 0;
  for (const Sample& sample : samples) {
    if (std::isinf(sample.exact) ? sample.result == sample.exact
                                 : std::isnan(sample.exact) && std::isnan(sample.result))
      continue;
    const double difference = std::abs(sample.result - sample.exact);
    if (!std::isfinite(difference)) return {kInfinity, kInfinity};
    squaredDifference += sample.weight * difference * difference;
    squaredExact += sample.weight * sample.exact * sample.exact;
    if (difference > 0) worst = std::max(worst, difference / sample.magnitude);
  }
  return {squaredDifference == 0 ? 0 : std::sqrt(squaredDifference / squaredExact), worst};
}

// Tensor cores truncate an FP8 sum to about 13 bits with every 32 products. Unless it is promoted,
// that adds up over all of k, and cuBLAS may look better only because it happens to split k.
double fp8ErrorFloorOf(const Problem& problem) {
  const double rounding = problem.output == DataType::bf16 ? 2.5e-3 : 5e-4;
  if (problem.precision != Precision::fastSums) return rounding;
  return rounding + std::min(0.1, static_cast<double>(problem.k) / 32 * 0x1p-14);
}

double errorFloorOf(const Problem& problem) {
  if (isFp8(problem.input)) return fp8ErrorFloorOf(problem);
  if (problem.input == DataType::f64) return 1e-14;
  if (problem.output != DataType::f32) return 0;
  if (problem.precision == Precision::tf32) return 3.5e-4;
  // Substitution rounds an unknown once for each term, however small that is.
  return problem.operation == Operation::trsm ? 1e-6 : 3e-7;
}

// From the first element of D to its last.
size_t bytesOfD(const Problem& problem, const Operands& operands) {
  return static_cast<size_t>(((problem.n - 1) * operands.d.ld + problem.m) *
                             sizeOf(problem.output));
}

}  // namespace

bool isAcceptable(const Problem& problem, double error, double cublasError) {
  if (problem.output == DataType::i32) return error == 0;
  return std::isfinite(error) && (error <= 1.5 * cublasError || error < errorFloorOf(problem));
}

Oracle::Oracle(const Gpu& gpu) : gpu_(gpu), samples_(kSamples * sizeof(Sample)) {}

void Oracle::expect(const Problem& problem, const Operands& operands, Spread spread) {
  problem_ = roomFor(problem, spread);
  operands_ = operands;
  typeOfC_ = problem.output;
  problem_.output = typeOfD(problem);
  if (problem.operation == Operation::trsm) {
    const size_t bytes = bytesOfD(problem, operands);
    rightHandSides_.reserve(static_cast<int64_t>(bytes));
    check(cudaMemcpyAsync(rightHandSides_.data(), operands.d.data, bytes, cudaMemcpyDeviceToDevice,
                          gpu_.stream()),
          "keeping the right-hand sides");
    return;
  }
  // Each part of a complex result is a sample of its own.
  Operands sampled = operands;
  if (problem.form == Form::complex) {
    problem_.m *= 2;
    problem_.k *= 2;
    sampled.c = asReal(operands.c);
    sampled.d = asReal(operands.d);
  }
  multiplySamples<<<sampleCount(problem_), kThreads, 0, gpu_.stream()>>>(
      problem_, spread, sampled, typeOfC_, samples_.data<Sample>());
  check(cudaGetLastError(), "multiplying in FP64");
}

Error Oracle::backwardErrorOf(const Contender& contender) {
  check(cudaMemcpyAsync(const_cast<void*>(operands_.d.data), rightHandSides_.data(),
                        bytesOfD(problem_, operands_), cudaMemcpyDeviceToDevice, gpu_.stream()),
        "restoring the right-hand sides");
  contender(operands_);
  Operands solved = operands_;
  solved.c = {rightHandSides_.data(), operands_.d.ld};
  const int count = sampleCount(problem_);
  multiplyBack<<<count, kThreads, 0, gpu_.stream()>>>(problem_, solved, samples_.data<Sample>());
  check(cudaGetLastError(), "multiplying a solution in FP64");
  return measure(gpu_.download<Sample>(samples_.data(), count));
}

Error Oracle::errorOf(const Contender& contender) {
  if (problem_.operation == Operation::trsm) return backwardErrorOf(contender);
  const int count = sampleCount(problem_);
  Sample* samples = samples_.data<Sample>();
  resetResults<<<blocksFor(count), kThreads, 0, gpu_.stream()>>>(samples, count, typeOfC_,
                                                                 problem_.output);
  contender(operands_);
  gatherResults<<<blocksFor(count), kThreads, 0, gpu_.stream()>>>(samples, count, problem_.output);
  return measure(gpu_.download<Sample>(samples, count));
}

}  // namespace switchblas::harness
