/* A framework's backend: it links cuBLAS, and is loaded late by host.c. */
#include <cublas_v2.h>

int multiply(int mathMode) {
  static _Alignas(16) float matrix[1024];
  const float one = 1;
  cublasHandle_t handle = NULL;
  cublasCreate(&handle);
  cublasSetMathMode(handle, (cublasMath_t)mathMode);
  return (int)cublasSgemm(handle, CUBLAS_OP_T, CUBLAS_OP_N, 8, 4, 12, &one, matrix, 12, matrix, 12,
                          &one, matrix, 16);
}
