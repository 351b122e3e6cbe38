// Runs a call whose arguments have been checked: cached choice, scratch memory, runPlan().
#pragma once

#include "core/operands.hpp"
#include "runtime/outcome.hpp"
#include "runtime/switchboard.hpp"
#include "runtime/workspace.hpp"

namespace switchblas {

struct Call {
  Problem problem;  // with m, n and batch positive; dispatch() sets its alignments
  Operands operands;
  cudaStream_t stream = nullptr;
  Workspace workspace;
};

Outcome dispatch(Call& call, ThreadState& thread);

}  // namespace switchblas
