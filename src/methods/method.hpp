// A method is one algorithm for a call. Its expand() is the algorithm's only description, and three
// kinds of Steps read it: one adds up time and scratch (heuristics/tally), one launches
// (runtime/launcher), and one in the tests does the algebra on the CPU.
#pragma once

#include <span>

#include "core/call.hpp"
#include "core/kernel_spec.hpp"
#include "core/passes.hpp"
#include "core/scratch_layout.hpp"

namespace switchblas {

// Steps run in the order in which they are asked for.
class Steps {
 public:
  // Aligned to kScratchAlignment, with any content, until expand() returns. Null if nothing is to
  // run, so no later scratch() or gemm() may depend on it. `bytes` is a multiple of that alignment,
  // unless no gemm() follows.
  virtual void* scratch(int64_t bytes) = 0;

  virtual void pass(const Pass& pass) = 0;

  virtual void kernel(const Plan& plan, const GemmArgs& args) = 0;

  // A normalised call of an earlier method, which is never forwarded. It takes the plan of `like`:
  // its own problem or, so that parts can add alike, one with a larger m, n or batch, without the
  // epilogue, or of lower tiles alone.
  virtual void gemm(const Call& part, const Problem& like) = 0;

 protected:
  ~Steps() = default;
};

// A legal plan, with what was worked out for it when it was chosen.
struct Recipe {
  Plan plan;
  const KernelSpec* spec = nullptr;  // of its kernel, if it has one
  ScratchLayout scratch;             // of that kernel's copies and partial sums
};

template <Form kForm>
constexpr bool isGemmOf(const Problem& problem) {
  return problem.form == kForm && isGemm(problem.operation);
}

struct Method {
  bool (*serves)(const Problem& problem) = nullptr;  // by its kind, whatever its sizes

  // What it rules out beyond its kernel's own limits, in words for the user; empty if nothing.
  std::string_view (*whyIllegal)(const Plan& plan, const Problem& problem) = nullptr;

  void (*expand)(const Call& call, const Recipe& recipe, Steps& steps) = nullptr;
};

extern const Method kDirectMethod;
extern const Method kF16PairMethod;
extern const Method kInt8ResiduesMethod;
extern const Method kComplexMethod;
extern const Method kGroupedMethod;
extern const Method kSymmetricMethod;
extern const Method kTrsmMethod;

}  // namespace switchblas
