#include "runtime/verifier.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "core/complex_product.hpp"
#include "kernels/catalogue.hpp"
#include "runtime/logging/log.hpp"

namespace switchblas {
namespace {

bool isBeingCaptured(cudaStream_t stream) {
  cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
  return cudaStreamIsCapturing(stream, &status) != cudaSuccess ||
         status != cudaStreamCaptureStatusNone;
}

int64_t elementsOf(const Problem& problem) { return problem.m * problem.n * problem.batch; }

int64_t copyBytesOf(const Problem& problem) {
  return roundUp(elementsOf(problem) * sizeOf(typeOfD(problem)), kScratchAlignment);
}

// `checked` is the product that differs, within the call's `problem`.
std::string describe(const Differences& d, const Problem& problem, const Problem& checked,
                     const Plan& plan) {
  const bool isComplex = problem.form == Form::complex;
  const char* const part = d.row % 2 == 0 ? "the real part of " : "the imaginary part of ";
  return fmt::format(
      "VERIFY: {} by {} {} in {} of {} {}{}; {}row {}, column {} of matrix {} is "
      "{:g}, not {:g}: an error of {:g} against a bound of {:g}",
      toString(problem), toString(plan, kernelSpecs()),
      problem.operation == Operation::trsm ? "leaves too large a residual" : "differs from cuBLAS",
      d.count,
      problem.operation == Operation::syrk ? checked.m * (checked.n + 1) / 2 : elementsOf(checked),
      isComplex ? "parts" : "elements",
      problem.form == Form::grouped ? " of its group " + toString(checked) : "",
      isComplex ? part : "", isComplex ? d.row / 2 : d.row, d.column, d.batch, d.found, d.expected,
      std::abs(d.found - d.expected), d.bound);
}

// Two answers that all but agree may round to neighbours.
void allowForFp8(Tolerance& tolerance, Fp8Format format) {
  const bool isE4m3 = format == Fp8Format::e4m3;
  tolerance.ofResult = isE4m3 ? 0x1p-3 : 0x1p-2;
  tolerance.absolute = isE4m3 ? 0x1p-9 : 0x1p-16;
}

}  // namespace

Tolerance toleranceOf(const Problem& problem, const Operands& operands) {
  if (problem.output == DataType::i32) return {.largest = DBL_MAX};
  // One rounding for each product, and some for the epilogue.
  const double roundings = static_cast<double>(problem.k) * partsOf(problem) + 16;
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
  if (problem.fp8Output != Fp8Format::none) allowForFp8(tolerance, problem.fp8Output);
  return tolerance;
}

std::vector<CheckedProduct> productsToCheck(const Call& call) {
  std::vector<CheckedProduct> products;
  const auto add = [&](Problem problem, Operands operands) {
    const Judge judge{toleranceOf(problem, operands), call.imaginaryAlpha, call.imaginaryBeta,
                      call.hasRealAlpha, call.hasRealBeta};
    if (problem.form == Form::complex) {
      problem.m *= 2;
      for (Matrix* matrix : {&operands.a, &operands.b, &operands.c, &operands.d}) {
        *matrix = asReal(*matrix);
      }
    }
    products.push_back({{problem, operands}, {.judge = judge}});
  };
  if (call.problem.form != Form::grouped) add(call.problem, call.operands);
  for (const Group& group : call.groups) add(group.problem, group.operands);
  return products;
}

Verifier::Verifier(const Call& call, cudaStream_t stream, const DeviceInfo& device,
                   const std::function<cublasStatus_t()>& askCublas)
    : problem_(call.problem), device_(device), stream_(stream) {
  // Even without a product to take, cuBLAS would read A and B.
  if (call.lacksProduct || isBeingCaptured(stream)) return;
  products_ = productsToCheck(call);
  if (!takeAnswerOf(askCublas)) products_.clear();
}

Verifier::~Verifier() {
  if (memory_ != nullptr) cudaFreeAsync(memory_, stream_);
}

// The differences of all products come first, and then two copies of each D.
bool Verifier::placeCopies() {
  const size_t head = roundUp(products_.size() * sizeof(Differences), size_t{kScratchAlignment});
  size_t bytes = head;
  for (const CheckedProduct& product : products_) {
    bytes += 2 * static_cast<size_t>(copyBytesOf(product.args.problem));
  }
  if (cudaMallocAsync(&memory_, bytes, stream_) != cudaSuccess) return false;
  auto* differences = static_cast<Differences*>(memory_);
  const char* copies = static_cast<char*>(memory_) + head;
  for (auto& [args, comparison] : products_) {
    comparison.differences = differences++;
    comparison.before = copies;
    comparison.expected = copies + copyBytesOf(args.problem);
    copies += 2 * copyBytesOf(args.problem);
  }
  return cudaMemsetAsync(memory_, 0, head, stream_) == cudaSuccess;
}

bool Verifier::copyEachD(Towards target, const void* Comparison::*copy) const {
  return std::ranges::all_of(products_, [&](const CheckedProduct& product) {
    void* const packed = const_cast<void*>(product.comparison.*copy);
    return launchCopyOfD(target, packed, {product.args, device_, stream_}) == cudaSuccess;
  });
}

bool Verifier::takeAnswerOf(const std::function<cublasStatus_t()>& askCublas) {
  if (!placeCopies() || !copyEachD(Towards::packed, &Comparison::before)) return false;
  const bool answered =
      askCublas() == CUBLAS_STATUS_SUCCESS && copyEachD(Towards::packed, &Comparison::expected);
  return copyEachD(Towards::d, &Comparison::before) && answered;
}

Verdict Verifier::judge(const Plan& plan) const {
  const auto compare = [this](const CheckedProduct& product) {
    return launchCompare(product.comparison, {product.args, device_, stream_}) == cudaSuccess;
  };
  std::vector<Differences> found(products_.size());
  if (products_.empty() || !std::ranges::all_of(products_, compare) ||
      cudaMemcpyAsync(found.data(), memory_, found.size() * sizeof(Differences),
                      cudaMemcpyDeviceToHost, stream_) != cudaSuccess ||
      cudaStreamSynchronize(stream_) != cudaSuccess) {
    return Verdict::unchecked;
  }
  for (size_t index = 0; index < found.size(); ++index) {
    if (found[index].count == 0) continue;
    warn(describe(found[index], problem_, products_[index].args.problem, plan));
    return Verdict::differed;
  }
  return Verdict::agreed;
}

}  // namespace switchblas
