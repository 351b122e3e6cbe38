// SWITCHBLAS_VERIFY. Before our kernel runs, cuBLAS answers the program's own call into D; that
// answer is set aside and D is put back. Afterwards the two answers are compared.
#pragma once

#include <functional>

#include "kernels/passes/compare.hpp"
#include "runtime/dispatch.hpp"
#include "runtime/memory/scratch.hpp"

namespace switchblas {

Tolerance toleranceOf(const Problem& problem, const Operands& operands);

class Verifier {
 public:
  // `askCublas` gives the real cuBLAS the call as the program made it.
  Verifier(const Call& call, const DeviceInfo& device,
           const std::function<cublasStatus_t()>& askCublas);
  Verifier(const Verifier&) = delete;
  Verifier& operator=(const Verifier&) = delete;
  ~Verifier();

  // Waits for the stream, and warns if the answers differ. `plan` is what has run meanwhile.
  Verdict judge(const Plan& plan) const;

 private:
  bool takeAnswerOf(const std::function<cublasStatus_t()>& askCublas);

  const RelaxedCaptureMode relaxed_;
  const GemmArgs args_;
  const Launch launch_;
  void* memory_ = nullptr;                // not scratch, whose limits a large result would pass
  std::optional<Comparison> comparison_;  // empty if the call cannot be checked
};

}  // namespace switchblas
