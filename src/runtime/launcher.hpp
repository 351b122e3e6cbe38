// The one way into the kernels: the Steps that launch what a method asks for.
#pragma once

#include "heuristics/selector.hpp"
#include "kernels/passes/passes.hpp"

namespace switchblas {

// The error of a call's first launch that failed, if one did.
struct RunResult {
  cudaError_t error = cudaSuccess;
  bool changedD = false;  // by the launches before it, so that no other plan can start over
};

// `call` is normalised, and `recipe` legal for it. `scratch` holds as much as a Tally found with
// the same chooser, aligned to kScratchAlignment, with any content.
RunResult launch(const Call& call, const Recipe& recipe, const Chooser& chooser,
                 cudaStream_t stream, std::span<char> scratch);

}  // namespace switchblas
