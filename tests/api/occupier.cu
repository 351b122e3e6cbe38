#include <thread>

#include "tests/api/occupier.hpp"

namespace switchblas::test {
namespace {

__device__ int64_t nanosecondsNow() {
  int64_t now = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(now));
  return now;
}

__global__ void idle(int64_t nanoseconds) {
  const int64_t start = nanosecondsNow();
  while (nanosecondsNow() - start < nanoseconds) __nanosleep(1000);
}

}  // namespace

// A block that takes all the shared memory of its SM leaves room for no other.
void occupy(const harness::Gpu& gpu, int sms, std::chrono::nanoseconds duration) {
  const int bytes = gpu.device().sharedBytesPerSm - kReservedSharedBytes;
  harness::check(cudaFuncSetAttribute(idle, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes),
                 "asking for shared memory");
  idle<<<sms, 32, bytes, gpu.stream()>>>(duration.count());
  harness::check(cudaGetLastError(), "occupying SMs");
  std::this_thread::sleep_for(duration / 20);
}

}  // namespace switchblas::test
