/* Needs the header, a function of the query API and one of cuBLAS's, but no GPU. */
#include <stdio.h>
#include <switchblas/switchblas.h>

int main(void) {
  printf("switchblas %s: %s\n", switchblasGetVersion(), cublasGetStatusName(CUBLAS_STATUS_SUCCESS));
  return switchblasGetKernelCount() > 0 ? 0 : 1;
}
