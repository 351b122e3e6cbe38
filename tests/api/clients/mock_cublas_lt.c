/* Stands in for libcublasLt.so.13. It ignores its arguments, so it declares none. */
#include <stdio.h>

int cublasLtMatmul(void) {
  puts("mock cublasLtMatmul");
  return 0;
}
