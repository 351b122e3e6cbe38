/* Stands in for libcublas.so.13 or .12, with its symbol version, and says which calls reach it.
 * Like the real one, it multiplies through cublasLtMatmul. */
#include <cublasLt.h>
#include <cublas_v2.h>
#include <stdio.h>

struct cublasContext {
  cublasMath_t mathMode;
  int* bitCount;
};
static struct cublasContext context;

size_t cublasGetCudartVersion(void) { return 0; }

cublasStatus_t cublasCreate_v2(cublasHandle_t* handle) {
  *handle = &context;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGetStream_v2(cublasHandle_t handle, cudaStream_t* stream) {
  *stream = NULL;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGetPointerMode_v2(cublasHandle_t handle, cublasPointerMode_t* mode) {
  *mode = CUBLAS_POINTER_MODE_HOST;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode) {
  handle->mathMode = mode;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGetMathMode(cublasHandle_t handle, cublasMath_t* mode) {
  *mode = handle->mathMode;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSgemm_v2(cublasHandle_t handle, cublasOperation_t transa,
                              cublasOperation_t transb, int m, int n, int k, const float* alpha,
                              const float* a, int lda, const float* b, int ldb, const float* beta,
                              float* c, int ldc) {
  printf("mock cublasSgemm_v2 %d %d %d, ldc %d, %s handle\n", m, n, k, ldc,
         handle == &context ? "own" : "foreign");
  return cublasLtMatmul(NULL, NULL, alpha, a, NULL, b, NULL, beta, c, NULL, c, NULL, NULL, NULL, 0,
                        NULL);
}

cublasStatus_t cublasGetVersion_v2(cublasHandle_t handle, int* version) {
  if (version == NULL) return CUBLAS_STATUS_INVALID_VALUE;
  *version = CUBLAS_VERSION % 10000 + MAJOR * 10000;
  return CUBLAS_STATUS_SUCCESS;
}

/* The library does not export this, so a client's call always reaches the client's own copy. */
cublasStatus_t cublasSscal_v2(cublasHandle_t handle, int n, const float* alpha, float* x,
                              int incx) {
  printf("mock %d cublasSscal_v2, %s handle\n", MAJOR, handle == &context ? "own" : "foreign");
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDgemm_v2_64(cublasHandle_t handle, cublasOperation_t transa,
                                 cublasOperation_t transb, int64_t m, int64_t n, int64_t k,
                                 const double* alpha, const double* a, int64_t lda, const double* b,
                                 int64_t ldb, const double* beta, double* c, int64_t ldc) {
  printf("mock %d cublasDgemm_v2_64, %s handle\n", MAJOR, handle == &context ? "own" : "foreign");
  return cublasLtMatmul(NULL, NULL, alpha, a, NULL, b, NULL, beta, c, NULL, c, NULL, NULL, NULL, 0,
                        NULL);
}

cublasStatus_t cublasSetFixedPointEmulationMantissaBitCountPointer(cublasHandle_t handle,
                                                                   int* count) {
  handle->bitCount = count;
  return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGetFixedPointEmulationMantissaBitCountPointer(cublasHandle_t handle,
                                                                   int** count) {
  *count = handle->bitCount;
  return CUBLAS_STATUS_SUCCESS;
}
