// SWITCHBLAS_VERIFY. Before our kernel runs, cuBLAS answers the program's own call into D; that
// answer is set aside and D is put back. Afterwards the two answers are compared.
#pragma once

#include <functional>
#include <vector>

#include "core/call.hpp"
#include "kernels/passes/compare.hpp"
#include "runtime/memory/scratch.hpp"
#include "runtime/outcome.hpp"

namespace switchblas {

Tolerance toleranceOf(const Problem& problem, const Operands& operands);

// One product of a call, as the passes of compare.hpp take it.
struct CheckedProduct {
  GemmArgs args;
  Comparison comparison;
};

// The call itself, or each of its groups. Their comparisons have no memory yet.
std::vector<CheckedProduct> productsToCheck(const Call& call);

class Verifier {
 public:
  // `askCublas` gives the real cuBLAS the call as the program made it.
  Verifier(const Call& call, cudaStream_t stream, const DeviceInfo& device,
           const std::function<cublasStatus_t()>& askCublas);
  Verifier(const Verifier&) = delete;
  Verifier& operator=(const Verifier&) = delete;
  ~Verifier();

  // Waits for the stream, and warns if the answers differ. `plan` is what has run meanwhile.
  Verdict judge(const Plan& plan) const;

 private:
  bool placeCopies();
  bool copyEachD(Towards target, const void* Comparison::*copy) const;
  bool takeAnswerOf(const std::function<cublasStatus_t()>& askCublas);

  const RelaxedCaptureMode relaxed_;
  const Problem problem_;
  const DeviceInfo& device_;
  cudaStream_t stream_;
  void* memory_ = nullptr;                // not scratch, whose limits a large result would pass
  std::vector<CheckedProduct> products_;  // empty if the call cannot be checked
};

}  // namespace switchblas
