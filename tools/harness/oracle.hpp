// Judges results against op(A) op(B) in FP64, with any FP8 scales and epilogue, computed on the
// device for every output of a small problem and for a sample of a large one. Of a triangular
// result it takes only that triangle. A solution is multiplied back, and held to what it solves.
#pragma once

#include "tools/harness/gpu.hpp"
#include "tools/harness/spread.hpp"

namespace switchblas::harness {

// Infinite if an output is Inf or NaN where it should not be, or the other way round.
struct Error {
  double normwise = 0;     // root-mean-square difference over the root-mean-square result
  double elementwise = 0;  // the largest difference over that element of |A||B|
};

// Whether a normwise error is at most 1.5 times cuBLAS's or under the type's floor. Integer results
// must be exact.
bool isAcceptable(const Problem& problem, double error, double cublasError);

// Whether it is too large for any order of sums to explain.
inline bool isGrosslyWrong(const Problem& problem, double error, double cublasError) {
  constexpr double kAllowance = 100;
  return !isAcceptable(problem, error / kAllowance, cublasError);
}

class Oracle {
 public:
  static constexpr int kSamples = 4096;

  explicit Oracle(const Gpu& gpu);

  // Takes the result of these operands as the one to match. They have alpha = 1, a host beta, and
  // any bias by the row.
  void expect(const Problem& problem, const Operands& operands, Spread spread = {});

  // Spoils the sampled outputs or sets their C, runs `contender` on the expected operands and
  // measures them.
  Error errorOf(const Contender& contender);

 private:
  Error backwardErrorOf(const Contender& contender);

  const Gpu& gpu_;
  Problem problem_;
  DataType typeOfC_ = DataType::f32;
  Operands operands_;
  DeviceBuffer samples_;
  DeviceBuffer rightHandSides_;
};

}  // namespace switchblas::harness
