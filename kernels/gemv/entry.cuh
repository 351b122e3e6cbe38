// The gemv kernel, around family.cu's Thread.
//
// The list that parts/list_kernels.cpp writes includes this once for each configuration.
extern "C" __global__ void __launch_bounds__(SWITCHBLAS_CONFIG.threads(),
                                             SWITCHBLAS_CONFIG.blocksPerSm)
    SWITCHBLAS_KERNEL(const __grid_constant__ GemmArgs args) {
  constexpr Config kConfig = SWITCHBLAS_CONFIG;
  __shared__ typename Thread<kConfig>::Tile tiles[kConfig.warps];
  const Work work = args.schedule.at(static_cast<int>(blockIdx.x));
  Thread<kConfig> thread(args, work);
  ptx::awaitPriorKernels();
  thread.multiply(work.batch);
  thread.reduceInWarp(tiles[threadIdx.x / kWarpSize]);
  // Every warp's tile is written before they are added up.
  ptx::syncBlock();
  if (args.schedule.reduction != Reduction::cluster)
    return storeElements<kConfig>(args, work, tiles);
  finishTile<kConfig.input, kConfig.warps>(args, work, tiles,
                                           {static_cast<int>(threadIdx.x), kConfig.threads()});
}
