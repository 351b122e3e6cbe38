// Ping-pong between two consumers: they use the tensor cores in turn, so that one prepares or
// stores while the other multiplies. Config says whether a turn is a tile (pingPong) or a step of k
// (stepsInTurns); no kernel does both.
#pragma once

#include "kernels/wgmma/shared.cuh"

namespace switchblas::wgmma {

// Each await() of one consumer is matched by one pass() of the other.
struct Turns {
  int consumer;

  __device__ void await() const { ptx::syncNamed(kFirstTurnBarrier + consumer, 2 * kGroupThreads); }
  __device__ void pass() const {
    ptx::arriveNamed(kFirstTurnBarrier + 1 - consumer, 2 * kGroupThreads);
  }
};

}  // namespace switchblas::wgmma
