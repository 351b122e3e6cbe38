// Compiled into each test program, with SWITCHBLAS_NEEDS_GPU saying which kind it is.
#include "tests/support/requirement.hpp"

#include "tools/harness/gpu.hpp"

namespace switchblas::test {

bool lacksRequiredGpu() { return SWITCHBLAS_NEEDS_GPU && !harness::hasGpu(); }

}  // namespace switchblas::test
