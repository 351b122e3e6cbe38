/* A framework's backend: it links cuBLAS, and is loaded late by host.c. */
#include <cublasLt.h>
#include <cublas_v2.h>
#include <stdio.h>

int multiply(int mathMode) {
  static _Alignas(16) float matrix[1024];
  const float one = 1;
  cublasHandle_t handle = NULL;
  cublasCreate(&handle);
  cublasSetMathMode(handle, (cublasMath_t)mathMode);
  return (int)cublasSgemm(handle, CUBLAS_OP_T, CUBLAS_OP_N, 8, 4, 12, &one, matrix, 12, matrix, 12,
                          &one, matrix, 16);
}

/* The headers of cuBLAS 13.0 lack it. */
cublasStatus_t cublasSetFixedPointEmulationMantissaBitCountPointer(cublasHandle_t, int*);

/* Mixes calls that the library catches with one that it does not. */
void useEverything(int* bitCount) {
  static double matrix[1] = {2};
  int version = 0;
  cublasHandle_t handle = NULL;
  cublasCreate(&handle);
  cublasGetVersion(NULL, &version);
  printf("version %d\n", version / 10000);
  cublasSscal(handle, 0, NULL, NULL, 1);
  cublasSetFixedPointEmulationMantissaBitCountPointer(handle, bitCount);
  cublasDgemm_64(handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, matrix, matrix, 1, matrix, 1, matrix,
                 matrix, 1);
  cublasLtMatmulAlgoGetHeuristic(NULL, NULL, NULL, NULL, NULL, NULL, NULL, 0, NULL, NULL);
  cublasLtDestroy(NULL);
  fflush(stdout);
}
