#include "tools/harness/arena.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/fp8_modes.hpp"
#include "core/integer_math.hpp"
#include "tools/harness/fill.hpp"
#include "tools/harness/operations.hpp"

namespace switchblas::harness {
namespace {

constexpr int64_t kMaxPointersPerOperand = 1 << 20;
constexpr int kAllocationAlignment = 256;

// How one operand lies in its share of the arena.
struct Placement {
  int64_t ld = 0;
  int64_t batchStride = 0;
  int64_t shiftBytes = 0;
  int64_t bytes = 0;

  Matrix at(const char* start) const { return {start + shiftBytes, ld, batchStride}; }
};

int elementBytesOf(DataType type, const Problem& problem) {
  return sizeOf(type) * partsOf(problem);
}

Placement place(Extent extent, DataType type, int alignment, const Problem& problem) {
  const int size = elementBytesOf(type, problem);
  const double elements = static_cast<double>(extent.rows) * static_cast<double>(extent.columns) *
                          static_cast<double>(problem.batch);
  if (elements > 0x1p44) throw std::runtime_error("too large for the GPU's memory");

  Placement placement{.ld = extent.rows, .batchStride = extent.rows * extent.columns};
  if (problem.pointerArrays) {
    if (problem.form == Form::grouped) {
      placement.ld = roundUp(extent.rows, std::max(1, alignment / size));
    }
    // cuBLAS expects the addresses in an array to be aligned.
    placement.batchStride = roundUp(placement.ld * extent.columns, kFullAlignment / size);
  } else {
    const bool isOneColumn = extent.columns == 1 && problem.batch == 1;
    if (!isOneColumn) placement.ld = roundUp(extent.rows, std::max(1, alignment / size));
    placement.batchStride = placement.ld * extent.columns;
    const bool isTooAligned = isOneColumn || placement.ld * size % (2 * int64_t{alignment}) == 0;
    if (alignment < kFullAlignment && isTooAligned)
      placement.shiftBytes = std::max(alignment, size);
  }
  placement.bytes = roundUp(placement.shiftBytes + placement.batchStride * problem.batch * size,
                            kAllocationAlignment);
  return placement;
}

}  // namespace

Arena::Arena(const Gpu& gpu, int64_t inputBytes) : gpu_(gpu) {
  size_t freeBytes = 0;
  size_t totalBytes = 0;
  check(cudaMemGetInfo(&freeBytes, &totalBytes), "measuring free memory");
  inputs_.reserve(std::min(inputBytes, static_cast<int64_t>(freeBytes / 4)));
  outputs_.reserve(inputs_.bytes() / 2);
  std::vector<float> scales(2 * kScaleStride, 0.75F);
  scales[kScaleStride] = 0.5F;
  gpu.upload(scales_.data(), scales);
}

// Returns how many there are.
int64_t Arena::reserveSets(int64_t inputBytes, int64_t outputBytes, const Problem& problem) {
  if (inputBytes > inputs_.bytes()) filledBytes_ = 0;
  inputs_.reserve(inputBytes);
  outputs_.reserve(outputBytes);
  int64_t count = std::min(inputs_.bytes() / inputBytes, outputs_.bytes() / outputBytes);
  if (problem.pointerArrays) count = std::min(count, kMaxPointersPerOperand / problem.batch);
  count = std::clamp<int64_t>(count, 1, kMaxSets);
  usedOutputBytes_ = count * outputBytes;
  return count;
}

std::vector<Operands> Arena::solvesFor(const Problem& problem) {
  const bool isLeft = problem.side == Side::left;
  const Placement t = place({problem.k, problem.k}, problem.input,
                            isLeft ? problem.alignA : problem.alignB, problem);
  const Placement x = place(storedC(problem), problem.output, problem.alignC, problem);
  const int64_t count = reserveSets(t.bytes, x.bytes, problem);
  filledBytes_ = 0;
  fill(gpu_, outputs_.data(), problem.output, usedOutputBytes_ / sizeOf(problem.output),
       Distribution::uniform);
  std::vector<Operands> sets;
  for (int64_t set = 0; set < count; ++set) {
    const Matrix triangle = t.at(inputs_.data() + set * t.bytes);
    const Matrix unknowns = x.at(outputs_.data() + set * x.bytes);
    fillSteadyTriangle(gpu_, triangle, problem.k, problem.input);
    sets.push_back(
        {isLeft ? triangle : unknowns, isLeft ? unknowns : triangle, unknowns, unknowns});
  }
  return sets;
}

std::vector<Operands> Arena::operandsFor(const Problem& given, Spread spread) {
  if (given.operation == Operation::trsm) return solvesFor(given);
  const Problem problem = roomFor(given, spread);
  const bool isOneMatrix = isSymmetricProduct(problem);
  const int alignA = isOneMatrix ? std::max(problem.alignA, problem.alignB) : problem.alignA;
  const Placement a = place(storedA(problem), problem.input, alignA, problem);
  const Placement b =
      isOneMatrix ? Placement{} : place(storedB(problem), problem.input, problem.alignB, problem);
  const Placement d = place(storedC(problem), problem.output, problem.alignC, problem);
  const int64_t inputBytes = a.bytes + b.bytes;
  // An FP8 D cannot share its place with C, which has another type.
  const int64_t placeOfC = problem.fp8Output == Fp8Format::none ? 0 : d.bytes;
  const int64_t outputBytes = placeOfC + d.bytes;
  const int64_t count = reserveSets(inputBytes, outputBytes, problem);
  fillInputs(problem.input, count * inputBytes);

  std::vector<Operands> sets;
  for (int64_t set = 0; set < count; ++set) {
    const char* inputs = inputs_.data() + set * inputBytes;
    const char* outputs = outputs_.data() + set * outputBytes;
    sets.push_back({.a = a.at(inputs),
                    .b = isOneMatrix ? a.at(inputs) : b.at(inputs + a.bytes),
                    .c = d.at(outputs + placeOfC),
                    .d = d.at(outputs)});
    if (!isFp8(problem.input)) continue;
    sets.back().scaleA = {scales_.data<float>()};
    sets.back().scaleB = {scales_.data<float>() + kScaleStride};
  }
  if (problem.pointerArrays) usePointerArrays(sets, problem);
  if (fp8ModeOf(problem) != Fp8Mode::plain) addFp8Mode(sets, problem);
  return sets;
}

void Arena::useData(const std::vector<Operands>& sets, const Problem& problem, DataKind kind) {
  if (problem.form != Form::real || problem.pointerArrays || isFp8(problem.input) ||
      problem.operation == Operation::trsm) {
    throw std::runtime_error("--data takes real, strided products that are not FP8");
  }
  filledBytes_ = 0;
  uint64_t seed = 0;
  for (const Operands& set : sets)
    harness::fillInputs(gpu_, problem, set, inPrograms(kind, ++seed));
}

void Arena::addEpilogue(std::vector<Operands>& sets, const Problem& problem) {
  const DataType biasType =
      isFp8(problem.input) && problem.output == DataType::f32 ? DataType::bf16 : problem.output;
  // Whatever earlier problems left there may be NaN, which costs less power than numbers do.
  if (problem.readsC) {
    fill(gpu_, outputs_.data(), problem.output, usedOutputBytes_ / sizeOf(problem.output),
         Distribution::uniform);
  }
  const int64_t lines = roundUp(std::max(problem.m, problem.n), kAllocationAlignment);
  const bool scalesLines = problem.scaling == Scaling::vector;
  const int64_t scaleBytes = scalesLines ? lines * int64_t{sizeof(float)} : 0;
  if (scalesLines || hasBias(problem.epilogue)) {
    lineValues_.reserve(scaleBytes + lines * sizeOf(biasType));
    if (scalesLines) fill(gpu_, lineValues_.data(), DataType::f32, lines, Distribution::uniform);
    fill(gpu_, lineValues_.data() + scaleBytes, biasType, lines, Distribution::uniform);
  }
  for (Operands& set : sets) {
    if (problem.readsC) set.beta = {1};
    if (scalesLines) set.scaleA = set.scaleB = {lineValues_.data<float>(), true};
    if (hasBias(problem.epilogue)) set.bias = {lineValues_.data() + scaleBytes, 0, biasType};
    set.activation = activationOf(problem.epilogue);
  }
}

void Arena::addFp8Mode(std::vector<Operands>& sets, const Problem& problem) {
  const int64_t count =
      std::max(problem.m, problem.n) * roundUp(ceilDiv(problem.k, kScaleBlock), kScaleStride);
  blockScales_.reserve(2 * count * int64_t{sizeof(float)});
  auto* const scales = blockScales_.data<float>();
  fill(gpu_, scales, DataType::f32, 2 * count, Distribution::uniform);
  for (Operands& set : sets) {
    if (problem.fp8Output != Fp8Format::none) {
      set.fp8Output = {.amax = scales, .format = problem.fp8Output};
    } else {
      set.scaleA = {scales, problem.scaling != Scaling::squaresOfA, true};
      set.scaleB = {scales + count, problem.scaling != Scaling::squaresOfB, true};
    }
  }
}

void Arena::fillInputs(DataType type, int64_t bytes) {
  if (type != filledType_) filledBytes_ = 0;
  filledType_ = type;
  if (bytes <= filledBytes_) return;
  fill(gpu_, inputs_.data() + filledBytes_, type, (bytes - filledBytes_) / sizeOf(type),
       Distribution::uniform, static_cast<uint64_t>(filledBytes_));
  filledBytes_ = bytes;
}

void Arena::usePointerArrays(std::vector<Operands>& sets, const Problem& problem) {
  pointers_.reserve(3 * std::ssize(sets) * problem.batch * int64_t{sizeof(void*)});
  std::vector<const void*> addresses;
  const auto redirect = [&](Matrix& matrix, DataType type) {
    const auto* first = static_cast<const char*>(matrix.data);
    const int64_t strideBytes = matrix.batchStride * elementBytesOf(type, problem);
    matrix = {.data = pointers_.data<void*>() + addresses.size(), .ld = matrix.ld};
    for (int64_t i = 0; i < problem.batch; ++i) addresses.push_back(first + i * strideBytes);
  };
  for (Operands& set : sets) {
    redirect(set.a, problem.input);
    if (isSymmetricProduct(problem)) {
      set.b = set.a;
    } else {
      redirect(set.b, problem.input);
    }
    redirect(set.d, problem.output);
    set.c = set.d;
  }
  gpu_.upload(pointers_.data(), addresses);
}

}  // namespace switchblas::harness
