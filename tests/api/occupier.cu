#include <thread>

#include "tests/api/occupier.hpp"
#include "tools/harness/clock.cuh"

namespace switchblas::test {
namespace {

__global__ void idle(int64_t nanoseconds) {
  const int64_t start = harness::nanosecondsNow();
  while (harness::nanosecondsNow() - start < nanoseconds) __nanosleep(1000);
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
