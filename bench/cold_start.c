// A plain cuBLAS program that prints the time from creating a handle to its first result. Run it
// with and without `switchblas run`.
#include <cublas_v2.h>
#include <stdio.h>
#include <time.h>

static double milliseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

int main(void) {
  const int side = 1024;
  const size_t count = (size_t)side * side;
  float* matrices = NULL;
  if (cudaMalloc((void**)&matrices, 2 * count * sizeof(float)) != cudaSuccess ||
      cudaMemset(matrices, 0, count * sizeof(float)) != cudaSuccess ||
      cudaDeviceSynchronize() != cudaSuccess) {
    fputs("switchblas_cold_start needs a GPU\n", stderr);
    return 1;
  }

  const float one = 1, zero = 0;
  cublasHandle_t handle = NULL;
  const double start = milliseconds();
  if (cublasCreate(&handle) != CUBLAS_STATUS_SUCCESS ||
      cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, side, side, side, &one, matrices, side,
                  matrices, side, &zero, matrices + count, side) != CUBLAS_STATUS_SUCCESS ||
      cudaDeviceSynchronize() != cudaSuccess) {
    fputs("switchblas_cold_start: the product failed\n", stderr);
    return 1;
  }
  printf("First result after %.1f ms\n", milliseconds() - start);
  return 0;
}
