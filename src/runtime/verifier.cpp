#include "runtime/verifier.hpp"

#include <cfloat>
#include <cmath>
#include <sstream>

#include "kernels/catalogue.hpp"
#include "runtime/logging/log.hpp"

namespace switchblas {
namespace {

bool isBeingCaptured(cudaStream_t stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  return cudaStreamIsCapturing(stream, &status) != cudaSuccess ||
         status != cudaStreamCaptureStatusNone;
}

std::string describe(const Differences& d, const Problem& problem, const Plan& plan) {
  std::ostringstream text;
  text << "VERIFY: " << toString(problem) << " by " << toString(plan, kernelSpecs())
       << " differs from cuBLAS in " << d.count << " of " << problem.m * problem.n * problem.batch
       << " elements; row " << d.row << ", column " << d.column << " of matrix " << d.batch
       << " is " << d.found << ", not " << d.expected << ": an error of "
       << std::abs(d.found - d.expected) << " against a bound of " << d.bound;
  return text.str();
}

}  // namespace

Tolerance toleranceOf(const Problem& problem, const Operands& operands) {
  if (problem.output == DataType::i32) return {.largest = DBL_MAX};
  // One rounding for each product, and some for the epilogue.
  const double roundings = static_cast<double>(problem.k) + 16;
  if (problem.output == DataType::f64) return {roundings * DBL_EPSILON, 0, DBL_MIN, DBL_MAX};

  Tolerance tolerance{roundings * FLT_EPSILON, 0, roundings * FLT_MIN, FLT_MAX};
  // Either side may shorten the inputs to TF32, or keep only 13 bits of an FP8 sum.
  if (problem.precision == Precision::tf32) tolerance.ofMagnitude += 0x1p-9;
  if (isFp8(problem.input)) tolerance.ofMagnitude += 0x1p-8;
  if (problem.precision == Precision::fastSums) tolerance.ofPeak += roundings * 0x1p-17;
  // cuBLAS may add the slices of a split k in the output type, or under compute type 16F
  // everything.
  if (problem.output == DataType::bf16) tolerance.ofPeak += 0x1p-5;
  if (problem.output == DataType::f16) {
    tolerance.ofPeak += 0x1p-8 * (operands.scalarType == DataType::f16 ? std::sqrt(roundings) : 1);
    tolerance.absolute = 0x1p-20;
    tolerance.largest = 65504;
  }
  if (operands.activation == Activation::gelu) tolerance.ofPeak += 0x1p-9;
  return tolerance;
}

Verifier::Verifier(const Call& call, const DeviceInfo& device,
                   const std::function<cublasStatus_t()>& askCublas)
    : args_{call.problem, call.operands}, launch_{args_, device, call.stream} {
  // Without a product A and B may be null, and cuBLAS would still read them.
  if (call.problem.k == 0 || isBeingCaptured(call.stream)) return;
  if (!takeAnswerOf(askCublas)) comparison_.reset();
}

Verifier::~Verifier() {
  if (memory_ != nullptr) cudaFreeAsync(memory_, launch_.stream);
}

bool Verifier::takeAnswerOf(const std::function<cublasStatus_t()>& askCublas) {
  const Problem& p = args_.problem;
  const int64_t copyBytes = roundUp(p.m * p.n * p.batch * sizeOf(p.output), kScratchAlignment);
  const auto bytes = static_cast<size_t>(2 * copyBytes + kScratchAlignment);
  if (cudaMallocAsync(&memory_, bytes, launch_.stream) != cudaSuccess) return false;
  char* const before = static_cast<char*>(memory_);
  char* const expected = before + copyBytes;
  auto* const differences = reinterpret_cast<Differences*>(expected + copyBytes);
  comparison_ = {before, expected, toleranceOf(p, args_.operands), differences};

  if (cudaMemsetAsync(differences, 0, sizeof(Differences), launch_.stream) != cudaSuccess ||
      launchCopyOfD(Towards::packed, before, launch_) != cudaSuccess) {
    return false;
  }
  const bool answered = askCublas() == CUBLAS_STATUS_SUCCESS &&
                        launchCopyOfD(Towards::packed, expected, launch_) == cudaSuccess;
  return launchCopyOfD(Towards::d, before, launch_) == cudaSuccess && answered;
}

Verdict Verifier::judge(const Plan& plan) const {
  Differences differences{};
  if (!comparison_ || launchCompare(*comparison_, launch_) != cudaSuccess ||
      cudaMemcpyAsync(&differences, comparison_->differences, sizeof differences,
                      cudaMemcpyDeviceToHost, launch_.stream) != cudaSuccess ||
      cudaStreamSynchronize(launch_.stream) != cudaSuccess) {
    return Verdict::unchecked;
  }
  if (differences.count == 0) return Verdict::agreed;
  warn(describe(differences, args_.problem, plan));
  return Verdict::differed;
}

}  // namespace switchblas
