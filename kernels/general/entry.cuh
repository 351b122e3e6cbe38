// The general kernel: a grid-stride loop over D, around family.cu's dot().
//
// The list that parts/list_kernels.cpp writes includes this once for each configuration.
extern "C" __global__ void __launch_bounds__(kThreads)
    SWITCHBLAS_KERNEL(const __grid_constant__ GemmArgs args) {
  constexpr Config kConfig = SWITCHBLAS_CONFIG;
  constexpr DataType kInput = kConfig.input;
  ptx::awaitPriorKernels();
  const Problem& problem = args.problem;
  const int64_t count = problem.m * problem.n * problem.batch;
  for (int64_t index = int64_t{blockIdx.x} * kThreads + threadIdx.x; index < count;
       index += int64_t{gridDim.x} * kThreads) {
    const int64_t row = index % problem.m;
    const int64_t column = index / problem.m % problem.n;
    const int64_t batch = index / problem.m / problem.n;
    withOutputOfBatch<kInput>(args, batch, [&](auto output) {
      // With no product to take, A and B may be null and alpha may be anything.
      if (problem.k == 0) output.alpha = 0;
      output.store(row, column, output.alpha == 0 ? 0 : dot<kInput>(args, row, column, batch));
    });
  }
}
