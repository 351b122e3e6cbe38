// The passes behind SWITCHBLAS_VERIFY. They set D aside, put it back, and compare it with another
// library's answer. A packed copy holds the elements of all batches without any padding. The
// arguments of a launch are those that judge.hpp takes.
#pragma once

#include "kernels/parts/launch.hpp"
#include "kernels/passes/judge.hpp"

namespace switchblas {

// The elements that lie further apart, and one of them. All zeros is the empty state.
struct Differences {
  unsigned long long count;
  int64_t row;
  int64_t column;
  int64_t batch;
  double found;
  double expected;
  double bound;
};

struct Comparison {
  const void* before = nullptr;    // a packed copy of D from before the call
  const void* expected = nullptr;  // and one of the other answer
  Judge judge;
  Differences* differences = nullptr;
};

enum class Towards : uint8_t { packed, d };

cudaError_t launchCopyOfD(Towards target, void* packed, const Launch& launch);
cudaError_t launchCompare(Comparison comparison, const Launch& launch);

}  // namespace switchblas
