// Gives the kernel of family.cu its name.
//
// The list that parts/list_kernels.cpp writes includes this once for each configuration.
extern "C" __global__ void __launch_bounds__(kThreads, SWITCHBLAS_CONFIG.blocksPerSm())
    SWITCHBLAS_KERNEL(const __grid_constant__ DiagonalBlock block) {
  solveBlock<Element<SWITCHBLAS_CONFIG.input>>(block);
}
