// Gives the kernel of kernel.cuh its name.
//
// The list that parts/list_kernels.cpp writes includes this once for each configuration.
extern "C" __global__ void __launch_bounds__(SWITCHBLAS_CONFIG.threads(),
                                             SWITCHBLAS_CONFIG.blocksPerSm)
    SWITCHBLAS_KERNEL(const __grid_constant__ GemmArgs args) {
  mma_pair::gemm<SWITCHBLAS_CONFIG>(args);
}
