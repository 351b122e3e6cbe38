// A kernel that keeps whole SMs to itself for a while, and so delays what follows it in its stream.
#pragma once

#include <chrono>

#include "tools/harness/gpu.hpp"

namespace switchblas::test {

// Returns once the kernel has had time to start on the GPU's stream.
void occupy(const harness::Gpu& gpu, int sms, std::chrono::nanoseconds duration);

}  // namespace switchblas::test
