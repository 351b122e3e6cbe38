/* A strict C99 client of the public header. Every later release must still build and run it. */
#include <stdio.h>
#include <switchblas/switchblas.h>

int main(void) {
  switchblasProblem_t problem = {sizeof problem, CUBLAS_OP_T, CUBLAS_OP_N,       4096, 16, 4096,
                                 CUDA_R_16BF,    CUDA_R_16BF, CUBLAS_COMPUTE_32F};
  switchblasChoice_t choice = {sizeof choice};
  if (switchblasGetChoice(&problem, "h100", &choice) != CUBLAS_STATUS_SUCCESS) {
    puts(switchblasGetErrorMessage());
    return 1;
  }
  printf("kernel %s, source %s\n", choice.kernel, choice.source);
  return 0;
}
