// Lets main() report the GPU tests as skipped, never as passed, on a machine without a GPU.
#pragma once

namespace switchblas::test {

bool lacksRequiredGpu();

}  // namespace switchblas::test
