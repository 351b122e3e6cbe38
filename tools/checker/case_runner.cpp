#include "tools/checker/case_runner.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "core/scratch_layout.hpp"
#include "kernels/catalogue.hpp"

namespace switchblas::checker {
namespace {

using harness::Distribution;

constexpr uint8_t kNanByte = 0xff;
constexpr int64_t kScratchGuardBytes = 1 << 16;
constexpr int64_t kFirstBufferBytes = 128 << 20;
enum Seed : uint8_t { seedA = 1, seedB, seedC, seedBias };

// Powers of two keep exact cases exact, and their period divides no tile. So do the sums: those of
// small integers stay far below the 13 bits that tensor cores keep of them.
constexpr std::array kScales{-2.0F, 1.0F, 0.5F, 4.0F, -1.0F, 2.0F, -0.5F};
constexpr int kFirstOfB = 3;

Distribution dataOf(const Variant& variant) {
  return variant.uniformData ? Distribution::uniform : Distribution::smallIntegers;
}

bool readsC(Scalars scalars) {
  return scalars != Scalars::plain && scalars != Scalars::alphaOnly &&
         scalars != Scalars::zeroBetaOnDevice;
}

bool isOnDevice(Scalars scalars) { return scalars >= Scalars::onDevice; }

void setScalars(Operands& operands, const Case& testCase) {
  const Scalars scalars = testCase.variant.scalars;
  const bool isWhole = !testCase.variant.uniformData || testCase.problem.output == DataType::i32;
  if (scalars != Scalars::plain) operands.alpha.value = isWhole ? -2 : 0.7F;
  if (scalars == Scalars::zeroAlphaOnDevice) operands.alpha.value = 0;
  const bool hasBeta = readsC(scalars) && testCase.problem.operation != Operation::trsm;
  if (hasBeta) operands.beta.value = isWhole ? 3 : -1.3F;
  const DataType output = testCase.problem.output;
  operands.scalarType = sizeOf(output) == 2 ? DataType::f32 : output;
  if (scalars == Scalars::halvesOnDevice) operands.scalarType = DataType::f16;
}

Accuracy accuracyOf(const Case& testCase) {
  const Variant& variant = testCase.variant;
  if (!variant.hard) return variant.uniformData ? Accuracy::typical : Accuracy::exact;
  const bool keepsEveryBit =
      !isFp8(testCase.problem.input) && testCase.problem.precision != Precision::tf32;
  const bool isPlain = variant.scalars == Scalars::plain && variant.bias == BiasKind::none &&
                       variant.activation == Activation::none;
  return isExact(variant.hard->kind) && keepsEveryBit && isPlain ? Accuracy::exact
                                                                 : Accuracy::worstCase;
}

bool mustBeSymmetric(const Variant& variant, const Problem& p) {
  // A complex C is not filled symmetrically.
  if (p.form == Form::complex &&
      (!variant.bIsA || p.conjugated != Conjugated::neither || readsC(variant.scalars))) {
    return false;
  }
  return variant.hard->holder == Holder::mirrored && variant.bias == BiasKind::none &&
         variant.c != Placement::oneColumn;
}

// Fills each element once, even where columns or batches share their memory.
void fillMatrix(const harness::Gpu& gpu, Matrix matrix, Extent extent, DataType type,
                const Case& testCase, Seed seed) {
  const Variant& variant = testCase.variant;
  int64_t batch = testCase.problem.batch;
  matrix = harness::inParts(matrix, testCase.problem);
  extent = harness::inParts(extent, testCase.problem);
  if (matrix.ld == 0) extent.columns = 1;
  if (matrix.batchStride == 0) batch = 1;
  if (variant.hard) return fillPeriodic(gpu, matrix, extent, batch, type);
  harness::fill(gpu, matrix, extent, batch, type, dataOf(variant), seed);
}

void fillRightHandSides(const harness::Gpu& gpu, const Matrix& matrix, const Case& testCase) {
  const Problem& p = testCase.problem;
  if (const std::optional<HardData>& hard = testCase.variant.hard) {
    return fillInput(gpu, p, matrix, p.side == Side::left, *hard);
  }
  fillMatrix(gpu, matrix, storedC(p), p.output, testCase, seedC);
}

}  // namespace

CaseRunner::CaseRunner(const harness::Gpu& gpu) : gpu_(gpu), scalars_(4 * sizeof(double)) {
  for (harness::DeviceBuffer* buffer : {&a_, &b_, &c_, &d_, &firstD_}) {
    buffer->reserve(kFirstBufferBytes);
  }
}

std::string CaseRunner::run(const Case& testCase) { return run(testCase, plans_.selector()); }

std::string CaseRunner::run(const Case& testCase, const Chooser& chooser) {
  const Problem& p = testCase.problem;
  const harness::Contender contender =
      plans_.contender(p, testCase.plan, chooser, {p.n, p.n}, testCase.imaginary);
  if (!testCase.plan.hasKernel()) return run(testCase, contender, p.scratchLimit);
  const KernelSpec& spec = kernelSpecs()[static_cast<size_t>(testCase.plan.kernel)];
  const int64_t used = layOutScratch(p, spec, testCase.plan).value_or(ScratchLayout{}).bytes();
  return run(testCase, contender, used);
}

std::string CaseRunner::run(const Case& testCase, const harness::Contender& contender,
                            int64_t scratchBytes) {
  const Operands truth = prepareInputs(testCase);
  const Operands given = disguise(truth, testCase);
  const int64_t bytes = testCase.d.bytes;
  const auto call = [&] { contender(given); };
  multiply(testCase, call, scratchBytes, kNanByte);
  if (testCase.variant.uniformData) {
    firstD_.reserve(bytes);
    harness::check(cudaMemcpyAsync(firstD_.data(), d_.data(), static_cast<size_t>(bytes),
                                   cudaMemcpyDeviceToDevice, gpu_.stream()),
                   "keeping the first result");
    multiply(testCase, call, scratchBytes, 0x3f);
    inspector_.compare(Damage::secondRun, d_.data(), firstD_.data(), bytes);
  }
  Problem strided = testCase.problem;
  strided.pointerArrays = false;
  const std::optional<HardData>& hard = testCase.variant.hard;
  if (hard && strided.operation != Operation::trsm) {
    inspector_.compareTwins(strided, truth.d, *hard, mustBeSymmetric(testCase.variant, strided));
  }
  inspector_.judgeAndErase(strided, truth, accuracyOf(testCase), testCase.imaginary);
  inspector_.compare(Damage::aroundD, d_.data(), nullptr, bytes);

  const std::string findings = inspector_.takeFindings();
  if (findings.empty()) return {};
  return findings + " D starts at offset " +
         std::to_string(testCase.d.first * testCase.d.parts * sizeOf(typeOfD(strided))) +
         " with ld " + std::to_string(testCase.d.ld) +
         (testCase.d.parts > 1 ? ", and rows count parts" : "");
}

// The right-hand sides are kept in C, and all of the triangle's buffer that is not read is NaN.
Operands CaseRunner::prepareSolve(const Case& testCase) {
  const Problem& p = testCase.problem;
  const bool isLeft = p.side == Side::left;
  const Storage& ofT = isLeft ? testCase.a : testCase.b;
  a_.reserve(ofT.bytes);
  c_.reserve(testCase.c.bytes);
  d_.reserve(testCase.d.bytes);
  setBytes(a_.data(), kNanByte, ofT.bytes);
  const Matrix t = ofT.in(a_.data(), p.input);
  if (testCase.variant.scalars != Scalars::zeroAlphaOnDevice) {
    fillTriangle(gpu_, p, t, testCase.variant.conditioning);
  }
  const Matrix d = testCase.d.in(d_.data(), p.output);
  Operands operands{isLeft ? t : d, isLeft ? d : t, testCase.c.in(c_.data(), p.output), d};
  fillRightHandSides(gpu_, operands.c, testCase);
  setScalars(operands, testCase);
  return operands;
}

Operands CaseRunner::prepareInputs(const Case& testCase) {
  const Problem& p = testCase.problem;
  if (p.operation == Operation::trsm) return prepareSolve(testCase);
  const Variant& variant = testCase.variant;
  const auto place = [&](harness::DeviceBuffer& buffer, const Storage& storage, Extent extent,
                         DataType type, Seed seed, bool fills) {
    buffer.reserve(storage.bytes);
    setBytes(buffer.data(), kNanByte, storage.bytes);
    const Matrix matrix = storage.in(buffer.data(), type);
    if (fills) fillMatrix(gpu_, matrix, extent, type, testCase, seed);
    return matrix;
  };
  d_.reserve(testCase.d.bytes);
  const bool isUnread = variant.scalars == Scalars::zeroAlphaOnDevice;
  Operands operands{
      .a = place(a_, testCase.a, storedA(p), p.input, seedA, !isUnread && !variant.hard),
      .d = testCase.d.in(d_.data(), typeOfD(p)),
      .fp8Output = {.format = p.fp8Output},
      .activation = variant.activation};
  operands.b = variant.bIsA ? operands.a
                            : place(b_, testCase.b, storedB(p), harness::elementTypeOfB(p.input),
                                    seedB, !variant.hard);
  if (variant.hard) fillInputs(gpu_, p, operands, *variant.hard);
  if (readsC(variant.scalars))
    operands.c = place(c_, testCase.c, storedC(p), p.output, seedC, true);
  setScalars(operands, testCase);
  if (hasBlockScales(p.scaling)) {
    operands.scaleA = blockScales(false, testCase);
    operands.scaleB = blockScales(true, testCase);
  } else if (isFp8(p.input) && variant.scales != Fp8Scales::none) {
    setScales(operands, testCase);
  }

  if (variant.bias != BiasKind::none) {
    const bool perColumn = variant.bias == BiasKind::perColumn;
    // Some kernels read a bias in packs where its stride allows that.
    const int64_t stride =
        (perColumn ? p.n : p.m) + (variant.scalars == Scalars::alphaOnly ? 1 : 4);
    const DataType type = perColumn && p.output != DataType::f64 ? DataType::f32 : p.output;
    bias_.reserve(std::max<int64_t>(stride * p.batch * sizeOf(type), 1 << 20));
    fillMatrix(gpu_, {bias_.data(), stride, stride}, {stride, 1}, type, testCase, seedBias);
    operands.bias = {bias_.data(), stride, type, perColumn};
  }
  return operands;
}

void CaseRunner::setScales(Operands& operands, const Case& testCase) {
  const int64_t count =
      std::max({testCase.problem.m, testCase.problem.n, int64_t{1} << 16}) + kFirstOfB;
  if (scales_.reserve(count * int64_t{sizeof(float)})) {
    std::vector<float> values(static_cast<size_t>(scales_.bytes()) / sizeof(float));
    for (size_t i = 0; i < values.size(); ++i) values[i] = kScales[i % kScales.size()];
    gpu_.upload(scales_.data(), values);
  }
  const bool areVectors = testCase.variant.scales == Fp8Scales::vectors;
  // Those of hard data round, and repeat as its lines do.
  if (testCase.variant.hard) {
    periodicScales_.reserve(count * int64_t{sizeof(float)});
    fillPeriodic(gpu_, {periodicScales_.data()}, {count, 1}, 1, DataType::f32);
    operands.scaleA = operands.scaleB = {periodicScales_.data<float>(), areVectors};
    return;
  }
  operands.scaleA = {scales_.data<float>(), areVectors};
  const bool areAlike = areVectors && testCase.variant.bIsA;
  operands.scaleB = {scales_.data<float>() + (areAlike ? 0 : kFirstOfB), areVectors};
}

// Those of hard data round, repeat as its lines do, and are the same for A and B.
Scale CaseRunner::blockScales(bool ofB, const Case& testCase) {
  const Problem& p = testCase.problem;
  const bool isHard = testCase.variant.hard.has_value();
  const bool isVector = p.scaling != (ofB ? Scaling::squaresOfB : Scaling::squaresOfA);
  const Extent stored = ofB ? storedB(p) : storedA(p);
  const int64_t blocks = ceilDiv(p.k, kScaleBlock);
  std::vector<float> values(static_cast<size_t>(stored.columns * blocks), NAN);
  for (int line = 0; line < stored.columns; ++line) {
    const ScaleRun run = scaleRunOf(isVector, line, stored);
    const int own = (isVector ? line : line / kScaleBlock) + (ofB ? kFirstOfB : 0);
    const int twin = isVector ? line % kPeriod : 0;
    for (int64_t block = 0; block < blocks; ++block) {
      const float scale = kScales[((isHard ? twin : own) + 2 * block) % std::ssize(kScales)];
      values.at(run.first + block * run.stride) = isHard ? 1.1F * scale : scale;
    }
  }
  harness::DeviceBuffer& buffer = blockScales_[ofB ? 1 : 0];
  buffer.reserve(std::ssize(values) * int64_t{sizeof(float)});
  gpu_.upload(buffer.data(), values);
  return {buffer.data<float>(), isVector, true};
}

Operands CaseRunner::disguise(Operands operands, const Case& testCase) {
  const Problem& p = testCase.problem;
  if (!testCase.variant.c) operands.c = operands.d;
  if (p.k == 0) operands.a.data = operands.b.data = nullptr;
  if (isOnDevice(testCase.variant.scalars)) {
    double* slot = scalars_.data<double>();
    // What follows a real scalar must not be taken for its imaginary part.
    const auto set = [&](double* address, double real, double imaginary, bool isReal) {
      setElement(gpu_, address, operands.scalarType, real);
      if (p.form != Form::complex) return;
      setElement(gpu_, reinterpret_cast<char*>(address) + sizeOf(operands.scalarType),
                 operands.scalarType, isReal ? NAN : imaginary);
    };
    const bool isHerk = harness::isHerk(p);
    set(slot, operands.alpha.value, testCase.imaginary.alpha,
        isHerk && operands.a.data == operands.b.data);
    set(slot + 2, operands.beta.value, testCase.imaginary.beta, isHerk);
    // The host's values say the opposite, to catch a kernel that looks at them.
    operands.alpha = {1, slot};
    if (p.operation != Operation::trsm) {
      operands.beta = {operands.beta.value == 0 ? 1.0 : 0.0, slot + 2};
    }
  }
  if (!p.pointerArrays) return operands;

  pointers_.reserve(4 * p.batch * int64_t{sizeof(void*)});
  std::vector<const void*> addresses;
  const auto listBackwards = [&](Matrix& matrix, DataType type) {
    const void* array = pointers_.data<void*>() + addresses.size();
    for (int64_t i = p.batch - 1; i >= 0; --i) {
      addresses.push_back(static_cast<const char*>(matrix.data) +
                          i * matrix.batchStride * partsOf(p) * sizeOf(type));
    }
    matrix = {.data = array, .ld = matrix.ld};
  };
  listBackwards(operands.a, p.input);
  listBackwards(operands.b, p.input);
  listBackwards(operands.c, p.output);
  listBackwards(operands.d, p.output);
  if (testCase.variant.bIsA) operands.b = operands.a;
  gpu_.upload(pointers_.data(), addresses);
  return operands;
}

void CaseRunner::multiply(const Case& testCase, const std::function<void()>& call, int64_t used,
                          uint8_t dirt) {
  const Problem& p = testCase.problem;
  const Variant& variant = testCase.variant;
  char* const scratch = plans_.scratch().data();
  const int64_t guardBytes = std::min(kScratchGuardBytes, plans_.scratch().bytes() - used);
  if (used > 0) {
    setBytes(scratch, dirt, used);
    setBytes(scratch + used, kGuardByte, guardBytes);
  }
  setBytes(d_.data(), kGuardByte, testCase.d.bytes);
  const Matrix d = testCase.d.in(d_.data(), typeOfD(p));
  if (p.operation == Operation::trsm) {
    fillRightHandSides(gpu_, d, testCase);
  } else if (readsC(variant.scalars) && !variant.c) {
    fillMatrix(gpu_, d, storedC(p), p.output, testCase, seedC);
  } else {
    harness::fill(gpu_, harness::inParts(d, p), harness::inParts(storedC(p), p), p.batch,
                  typeOfD(p), Distribution::nan);
  }
  if (p.operation == Operation::syrk) setOtherTriangle(gpu_, p, d, kGuardByte);
  call();
  if (used > 0) inspector_.compare(Damage::pastScratch, scratch + used, nullptr, guardBytes);
}

void CaseRunner::setBytes(void* data, uint8_t byte, int64_t count) const {
  harness::check(cudaMemsetAsync(data, byte, static_cast<size_t>(count), gpu_.stream()),
                 "setting bytes");
}

}  // namespace switchblas::checker
