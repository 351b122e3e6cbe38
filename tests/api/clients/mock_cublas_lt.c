/* Stands in for libcublasLt.so.13 or .12. It ignores its arguments, so it declares none. */
#include <stdio.h>

size_t cublasLtGetCudartVersion(void) { return 0; }

int cublasLtMatmul(void) {
  puts(MAJOR == 13 ? "mock cublasLtMatmul" : "mock 12 cublasLtMatmul");
  return 0;
}

int cublasLtDestroy(void) {
  printf("mock %d cublasLtDestroy\n", MAJOR);
  return 0;
}

int cublasLtMatmulAlgoGetHeuristic(void) {
  printf("mock %d cublasLtMatmulAlgoGetHeuristic\n", MAJOR);
  return 1;
}
