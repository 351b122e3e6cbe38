// Gives the kernel of gate.cuh or vector.cuh its name.
//
// The list that parts/list_kernels.cpp writes includes this once for each configuration.
extern "C" __global__ void __launch_bounds__(SWITCHBLAS_CONFIG.threads(),
                                             SWITCHBLAS_CONFIG.blocksPerSm())
    SWITCHBLAS_KERNEL(const __grid_constant__ ComplexProduct product, int lines) {
  multiply<SWITCHBLAS_CONFIG>(product, lines);
}
