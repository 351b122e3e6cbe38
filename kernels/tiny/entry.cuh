// The tiny kernel: a thread finds its tile, multiplies with the parts in family.cu, and stores.
//
// The list that parts/list_kernels.cpp writes includes this once for each configuration.
extern "C" __global__ void __launch_bounds__(kThreads, SWITCHBLAS_CONFIG.blocksPerSm())
    SWITCHBLAS_KERNEL(const __grid_constant__ GemmArgs args) {
  constexpr Config kConfig = SWITCHBLAS_CONFIG;
  constexpr unsigned kThreadsPerTile = kThreads / kConfig.tilesPerBlock();
  using In = Element<kConfig.input>;
  const Problem& problem = args.problem;
  const Operands& operands = args.operands;
  const auto tile =
      static_cast<int>(blockIdx.x * kConfig.tilesPerBlock() + threadIdx.x / kThreadsPerTile);
  const Work work = args.schedule.tileAt(tile);
  // A thread's columns lie apart, so that neighbouring threads store neighbouring memory.
  const auto row = static_cast<int>(work.row + threadIdx.x % kConfig.threadsDown() * kRun);
  const auto column =
      static_cast<int>(work.column + threadIdx.x % kThreadsPerTile / kConfig.threadsDown());

  ptx::awaitPriorKernels();
  if (tile >= args.schedule.workCount || row >= problem.m || column >= problem.n) return;
  const Runs<In> a(batchOf<In>(operands.a, work.batch, problem), operands.a.ld,
                   transposesA(problem.layout), problem.m, problem.k);
  const Runs<In> b(batchOf<In>(operands.b, work.batch, problem), operands.b.ld,
                   transposesB(problem.layout), problem.k, problem.n);
  Pack<Accumulator<kConfig.input>, kRun> acc[kConfig.columnsPerThread] = {};
  if (a.hasWholePacks() && b.hasWholePacks()) {
    multiply<kConfig, true>(acc, a, b, row, column);
  } else {
    multiply<kConfig, false>(acc, a, b, row, column);
  }
  // The two pad k with unequal numbers of zeros, which could leave -0 in one and +0 in the other.
#pragma unroll
  for (auto& pack : acc) pack += {};

  withOutputOfBatch<kConfig.input>(args, work.batch, [&](const auto& output) {
    const int rows = a.length - row;
    if (output.isPlain() && rows >= kRun && output.template movesPacksOf<kRun>()) {
#pragma unroll
      for (int j = 0; j < kConfig.columnsPerThread; ++j) {
        const int next = column + j * kConfig.threadsAcross();
        if (next < b.count) storePack(output.d + row + next * output.ldd, output.scaled(acc[j]));
      }
      return;
    }
#pragma unroll 1
    for (int next = column; next < min(b.count, work.column + kConfig.tile.n);
         next += kConfig.threadsAcross()) {
      output.storeClipped(row, next, acc[0], rows);
      // Shifting keeps the accumulators in registers, where indexing them would not.
#pragma unroll
      for (int j = 1; j < kConfig.columnsPerThread; ++j) acc[j - 1] = acc[j];
    }
  });
}
