// What a real program does on the GPU besides its products, for timing and testing them in company.
#pragma once

#include <chrono>

#include "tools/harness/gpu.hpp"

namespace switchblas::harness {

// Enqueues a block for each SM that does nothing. Like most of a program's kernels it lets no later
// launch start early, and waits for all earlier ones.
void launchPlainKernel(const Gpu& gpu);

// Blocks that spin on a stream of their own, as those of a collective do.
struct Hold {
  int sms = 0;
  int sharedBytes = 200 << 10;  // of each block, or as much as an SM has
  std::chrono::duration<double> longest = std::chrono::minutes(1);
};

// Holds the SMs from before `work` starts until it has returned. `work` must not load code or wait
// for the whole device. Throws if it outlasts the hold, which then ends so that nothing hangs.
void whileHolding(const Hold& hold, const std::function<void()>& work);

}  // namespace switchblas::harness
