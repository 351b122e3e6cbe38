// The ladder's own kernels, in the form that the harness checks and times.
#pragma once

#include <string>

#include "tools/harness/gpu.hpp"

namespace switchblas::ladder {

struct Rung {
  std::string name;
  harness::Contender contender;
};

// Steps 1 to 6. `problem` is one FP32 product in layout NN, with sizes that are multiples of 128.
std::vector<Rung> ownRungs(const harness::Gpu& gpu, const Problem& problem);

}  // namespace switchblas::ladder
