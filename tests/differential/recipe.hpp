// Draws the differential tester's cases. Each follows from the seed and its own number alone.
#pragma once

#include "tests/api/caller.hpp"
#include "tools/checker/cases.hpp"

namespace switchblas::test {

struct CallRecipe {
  checker::Case testCase;
  // The case's plan runs directly, with a split, a method or little scratch that the selector
  // might never choose.
  bool runsItsPlan = false;
  Route route;
  const KernelSpec* forced = nullptr;
  int64_t workspaceBytes = 0;
  bool hasHalfScalars = false;
};

// Forces one of `kernels` in most cases, or in all of them if it is the only one. Some of the
// others are symmetric products, SYRK, HERK, TRSM or thin complex products.
CallRecipe drawRecipe(uint64_t seed, uint64_t number, const std::vector<int>& kernels,
                      const DeviceInfo& device);

// Whether cuBLAS, too, promises the exact answer.
bool bindsCublas(const CallRecipe& recipe);

std::string toString(const CallRecipe& recipe);

}  // namespace switchblas::test
