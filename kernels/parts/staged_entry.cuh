// The kernel of the cp.async families, from the parts in staged_gemm.cuh and the family's Warp.
//
// The list that parts/list_kernels.cpp writes includes this once for each configuration.
extern "C" __global__ void __launch_bounds__(SWITCHBLAS_CONFIG.blocking.threads(),
                                             SWITCHBLAS_CONFIG.blocking.blocksPerSm)
    SWITCHBLAS_KERNEL(const __grid_constant__ GemmArgs args) {
  using OwnWarp = Warp<SWITCHBLAS_CONFIG>;
  constexpr Blocking kBlocking = OwnWarp::kBlocking;
  extern __shared__ __align__(kBankRowBytes) char stagedMemory[];
  const Work work = args.schedule.at(static_cast<int>(blockIdx.x));
  if (args.problem.pointerArrays) ptx::awaitPriorKernels<false>();
  Feeder<OwnWarp> feeder(args, work);
  OwnWarp warp;
  const uint32_t ring = ptx::pinned(ptx::sharedAddress(stagedMemory));
  ptx::awaitPriorKernels<false>();
  // Blocks that come while long ones still run pile up on whichever SMs are free first.
  const bool isLong =
      kBlocking.tile.m * kBlocking.tile.n >= 64 * 64 && work.steps > kBlocking.stages;
  if (!isLong || gridDim.x <= ptx::smIdCount()) ptx::admitNextKernel();

  multiplySteps(warp, feeder, ring, work.steps);
  ptx::admitNextKernel();

  // Every copy has landed. Once no warp still reads the ring, the accumulators can take its place.
  ptx::syncBlock();
  auto* layers = reinterpret_cast<AccumulatorTileOf<OwnWarp>*>(stagedMemory);
  const int layer = cornerOfWarp(kBlocking, threadIdx.x / kWarpSize).k / kBlocking.warpTile().k;
  warp.store(layers[layer]);
  // A thread drains what other warps have written.
  ptx::syncBlock();
  finishTile<OwnWarp::kInput, kBlocking.warps.k>(
      args, work, layers, {static_cast<int>(threadIdx.x), kBlocking.threads()});
}
