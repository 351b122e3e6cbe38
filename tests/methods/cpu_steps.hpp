// Runs a method's own expand() on the host, with loops in place of kernels. Matrices hold small
// integers as doubles, so a right answer is exact.
#pragma once

#include <vector>

#include "heuristics/selector.hpp"

namespace switchblas::test {

// Kernels for f64: one that repacks, one that also turns B, one that folds, and one of each other
// method. That of f16_pair packs whole doubles.
enum MadeUpKernel : uint8_t {
  kRepacks,
  kTurnsB,
  kTakesAnything,
  kComplexKernel,
  kGroupedKernel,
  kPacks,
  kFolds,
  kSolves
};
std::span<const KernelSpec> specsForDoubles();

struct CpuRun {
  int kernels = 0;
  int64_t scratchBytes = 0;
  std::vector<Plan> plansOfProducts;
};

// Normalises the call and runs it with `plan`, in as much scratch as a Tally asks for. Throws if
// the plan is illegal, or if a step writes outside the scratch that it was given.
CpuRun runOnCpu(Call& call, const Plan& plan, std::optional<int> kernelOfProducts = {});

// A padded matrix of real or complex numbers, as the problem's form says.
class HostMatrix {
 public:
  // With `isShared`, all batches are one matrix.
  HostMatrix(Extent stored, const Problem& problem, int seed, bool isShared = false,
             int padding = 3);
  HostMatrix(const HostMatrix&) = delete;
  HostMatrix& operator=(const HostMatrix&) = delete;

  const Matrix& matrix() const { return matrix_; }
  const std::vector<double>& values() const { return values_; }

 private:
  std::vector<double> values_;
  std::vector<double*> array_;
  Matrix matrix_;
};

// D = alpha op(A) op(B) + beta C + bias, straight from the definition.
void multiplyByDefinition(const Call& call);

}  // namespace switchblas::test
