// Runs a call whose arguments have been checked: cached choice, scratch memory, runPlan().
#pragma once

#include "core/operands.hpp"
#include "kernels/run_plan.hpp"
#include "runtime/memory/workspace.hpp"
#include "runtime/outcome.hpp"
#include "runtime/switchboard.hpp"

namespace switchblas {

struct Call {
  Problem problem;  // with m, n and batch positive; dispatch() sets its alignments
  Operands operands;
  cudaStream_t stream = nullptr;
  Workspace workspace;
  bool isPart = false;     // of a larger call, so cuBLAS can neither take it nor check it
  bool staysHere = false;  // is never forwarded for speed
};

Outcome dispatch(Call& call, ThreadState& thread);

// The current device, made ready for a call's launches. Null without a GPU.
const DeviceInfo* enterDevice();

// The thread's cached choice, or else the selector's, for which the problem is also recorded.
std::optional<Choice> choose(const Problem& problem, const DeviceInfo& device, ThreadState& thread);

// What becomes of a call that was to be served, once its launches have returned.
Outcome afterLaunch(const Outcome& served, const RunResult& result);

}  // namespace switchblas
