#include "tools/harness/arena.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/fp8_modes.hpp"
#include "core/integer_math.hpp"
#include "tools/harness/fill.hpp"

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

Placement place(Extent extent, DataType type, int alignment, const Problem& problem) {
  const int size = sizeOf(type);
  const double elements = static_cast<double>(extent.rows) * static_cast<double>(extent.columns) *
                          static_cast<double>(problem.batch);
  if (elements > 0x1p44) throw std::runtime_error("too large for the GPU's memory");

  Placement placement{.ld = extent.rows, .batchStride = extent.rows * extent.columns};
  if (problem.pointerArrays) {
    // cuBLAS expects the addresses in an array to be aligned.
    placement.batchStride = roundUp(placement.batchStride, kFullAlignment / size);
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

std::vector<Operands> Arena::operandsFor(const Problem& problem) {
  const Placement a = place(storedA(problem), problem.input, problem.alignA, problem);
  const Placement b = place(storedB(problem), problem.input, problem.alignB, problem);
  const Placement d = place(storedC(problem), problem.output, problem.alignC, problem);
  const int64_t inputBytes = a.bytes + b.bytes;
  if (inputBytes > inputs_.bytes()) filledBytes_ = 0;
  inputs_.reserve(inputBytes);
  outputs_.reserve(d.bytes);

  int64_t count = std::min(inputs_.bytes() / inputBytes, outputs_.bytes() / d.bytes);
  if (problem.pointerArrays) count = std::min(count, kMaxPointersPerOperand / problem.batch);
  count = std::clamp<int64_t>(count, 1, kMaxSets);
  fillInputs(problem.input, count * inputBytes);

  std::vector<Operands> sets;
  for (int64_t set = 0; set < count; ++set) {
    const char* inputs = inputs_.data() + set * inputBytes;
    const Matrix output = d.at(outputs_.data() + set * d.bytes);
    sets.push_back({.a = a.at(inputs), .b = b.at(inputs + a.bytes), .c = output, .d = output});
    if (!isFp8(problem.input)) continue;
    sets.back().scaleA = {scales_.data<float>()};
    sets.back().scaleB = {scales_.data<float>() + kScaleStride};
  }
  if (problem.pointerArrays) usePointerArrays(sets, problem);
  return sets;
}

std::vector<Operands> Arena::operandsFor(const Problem& problem, const Variant& variant) {
  if (variant.fp8 != Fp8Variant::none) return fp8OperandsFor(problem, variant.fp8);
  if (!variant.isComplex) return operandsFor(problem);
  Problem room = problem;
  room.batch *= 2;
  room.alignA = room.alignB = room.alignC = kFullAlignment;
  const auto tight = [](const Matrix& matrix, Extent stored) {
    return Matrix{matrix.data, stored.rows, stored.rows * stored.columns};
  };
  std::vector<Operands> sets = operandsFor(room);
  for (Operands& set : sets) {
    set.a = tight(set.a, storedA(problem));
    set.b = tight(set.b, storedB(problem));
    set.c = set.d = tight(set.d, storedC(problem));
  }
  return sets;
}

std::vector<Operands> Arena::fp8OperandsFor(const Problem& problem, Fp8Variant variant) {
  std::vector<Operands> sets = operandsFor(problem);
  const int64_t count =
      std::max(problem.m, problem.n) * roundUp(ceilDiv(problem.k, kScaleBlock), kScaleStride);
  blockScales_.reserve(2 * count * int64_t{sizeof(float)});
  auto* const scales = blockScales_.data<float>();
  fill(gpu_, scales, DataType::f32, 2 * count, Distribution::uniform);
  for (Operands& set : sets) {
    if (variant == Fp8Variant::output) {
      set.fp8Output = {.amax = scales, .format = Fp8Format::e4m3};
    } else {
      set.scaleA = {.data = scales, .isVector = variant == Fp8Variant::vectors, .inBlocks = true};
      set.scaleB = {.data = scales + count, .isVector = true, .inBlocks = true};
    }
  }
  return sets;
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
    const int64_t strideBytes = matrix.batchStride * sizeOf(type);
    matrix = {.data = pointers_.data<void*>() + addresses.size(), .ld = matrix.ld};
    for (int64_t i = 0; i < problem.batch; ++i) addresses.push_back(first + i * strideBytes);
  };
  for (Operands& set : sets) {
    redirect(set.a, problem.input);
    redirect(set.b, problem.input);
    redirect(set.d, problem.output);
    set.c = set.d;
  }
  gpu_.upload(pointers_.data(), addresses);
}

}  // namespace switchblas::harness
