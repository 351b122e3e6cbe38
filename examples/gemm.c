/* An ordinary cuBLAS program, which knows nothing of switchblas. It multiplies in FP32 and in bf16,
 * and checks both answers. The entries are small integers, so the answers are exact. */
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { kM = 384, kN = 256, kK = 320 };

static float a[kM * kK], b[kK * kN], c[kM * kN];
static uint16_t bf16A[kM * kK], bf16B[kK * kN];

#define CHECK(call) check((int)(call), #call)

static void check(int status, const char* call) {
  if (status == 0) return;
  fprintf(stderr, "status %d from %s\n", status, call);
  exit(EXIT_FAILURE);
}

static void fill(float* values, uint16_t* bf16Values, int count) {
  for (int i = 0; i < count; ++i) {
    uint32_t bits = 0;
    values[i] = (float)(rand() % 9 - 4);
    memcpy(&bits, &values[i], sizeof bits);
    bf16Values[i] = (uint16_t)(bits >> 16);
  }
}

static void* upload(const void* values, size_t bytes) {
  void* copy = NULL;
  CHECK(cudaMalloc(&copy, bytes));
  CHECK(cudaMemcpy(copy, values, bytes, cudaMemcpyHostToDevice));
  return copy;
}

/* Compares the result with `alpha` A B. */
static int countWrong(const void* result, float alpha) {
  int wrong = 0;
  CHECK(cudaMemcpy(c, result, sizeof c, cudaMemcpyDeviceToHost));
  for (int column = 0; column < kN; ++column) {
    for (int row = 0; row < kM; ++row) {
      float sum = 0;
      for (int i = 0; i < kK; ++i) sum += a[row + i * kM] * b[i + column * kK];
      wrong += c[row + column * kM] != alpha * sum;
    }
  }
  return wrong;
}

int main(void) {
  const float zero = 0, one = 1, two = 2;
  cublasHandle_t handle = NULL;
  CHECK(cublasCreate(&handle));
  fill(a, bf16A, kM * kK);
  fill(b, bf16B, kK * kN);
  float* const result = upload(c, sizeof c);

  CHECK(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, kM, kN, kK, &one, upload(a, sizeof a), kM,
                    upload(b, sizeof b), kK, &zero, result, kM));
  int wrong = countWrong(result, one);

  CHECK(cublasGemmEx(handle, CUBLAS_OP_N, CUBLAS_OP_N, kM, kN, kK, &two,
                     upload(bf16A, sizeof bf16A), CUDA_R_16BF, kM, upload(bf16B, sizeof bf16B),
                     CUDA_R_16BF, kK, &zero, result, CUDA_R_32F, kM, CUBLAS_COMPUTE_32F,
                     CUBLAS_GEMM_DEFAULT));
  wrong += countWrong(result, two);

  CHECK(cublasDestroy(handle));
  printf("cublasSgemm and cublasGemmEx, %d x %d x %d: %d wrong elements\n", kM, kN, kK, wrong);
  return wrong == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
