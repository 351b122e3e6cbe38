// FP32 products whose inputs trouble a split into bf16 parts, or a rounding to TF32, each with the
// answer that IEEE arithmetic gives. They are built on the host, and all have the same sizes.
#pragma once

#include <string>
#include <vector>

namespace switchblas::test {

struct Scenario {
  static constexpr int kM = 260;
  static constexpr int kN = 136;
  static constexpr int kK = 200;

  std::string name;
  std::vector<float> a;  // op(A), column-major
  std::vector<float> b;
  bool mustBeExact = false;
  std::vector<double> exact;
  std::vector<double> magnitude;  // |A||B|

  // What is wrong with this column-major result; empty if nothing is.
  std::string judge(const std::vector<float>& result) const;
};

// What a true SGEMM gets right.
std::vector<Scenario> sgemmScenarios();

// Inputs that must be rounded to the nearest TF32, with no ties among them, and NaN.
std::vector<Scenario> tf32Scenarios();

enum class Ties : bool { toEven, awayFromZero };

// Inputs that all lie halfway between two TF32 values, in A and then in B.
std::vector<Scenario> tf32TieScenarios(Ties ties);

}  // namespace switchblas::test
