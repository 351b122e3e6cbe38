#include "adapter.h"

#include <ctype.h>
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

/* The tester's own, which notes the position of the bad argument. */
void xerbla_(const char* routine, const int* position, size_t routineLength);

void require(int status, const char* action) {
  if (status == 0) return;
  fprintf(stderr, "%s failed with status %d\n", action, status);
  exit(1);
}

cublasOperation_t operationOf(const char* letter) {
  switch (toupper(*letter)) {
    case 'N':
      return CUBLAS_OP_N;
    case 'T':
      return CUBLAS_OP_T;
    case 'C':
      return CUBLAS_OP_C;
    default:
      return CUBLAS_OP_CONJG;
  }
}

cublasHandle_t sharedHandle(void) {
  static cublasHandle_t handle;
  if (handle == NULL) require(cublasCreate(&handle), "cublasCreate");
  return handle;
}

void* toDevice(int slot, const void* matrix, size_t bytes) {
  enum { kSlotBytes = 1 << 17 }; /* the tester's matrices are at most 65 x 65 */
  static char* memory;
  if (bytes == 0) return NULL;
  require(bytes > kSlotBytes, "fitting a matrix");
  if (memory == NULL) require(cudaMalloc((void**)&memory, (size_t)3 * kSlotBytes), "cudaMalloc");
  char* const copy = memory + (size_t)slot * kSlotBytes;
  require(cudaMemcpy(copy, matrix, bytes, cudaMemcpyHostToDevice), "copying to the GPU");
  return copy;
}

void toHost(void* matrix, const void* copy, size_t bytes) {
  if (bytes == 0) return;
  require(cudaMemcpy(matrix, copy, bytes, cudaMemcpyDeviceToHost), "copying from the GPU");
}

void reportBadArgument(const char* routine, int position) { xerbla_(routine, &position, 6); }
