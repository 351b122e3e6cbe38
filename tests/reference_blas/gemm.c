/* Fortran's SGEMM and DGEMM on the library. */
#include "adapter.h"

typedef struct {
  size_t elementBytes;
  cublasOperation_t transa, transb;
  int m, n, k, lda, ldb, ldc;
} Shape;

static cublasStatus_t gemm(Shape s, const void* alpha, const void* a, const void* b,
                           const void* beta, void* c) {
  cublasHandle_t handle = sharedHandle();
  return s.elementBytes == sizeof(float) ? cublasSgemm(handle, s.transa, s.transb, s.m, s.n, s.k,
                                                       alpha, a, s.lda, b, s.ldb, beta, c, s.ldc)
                                         : cublasDgemm(handle, s.transa, s.transb, s.m, s.n, s.k,
                                                       alpha, a, s.lda, b, s.ldb, beta, c, s.ldc);
}

/* With alpha = 0 and beta = 1 the library checks the arguments, and touches no matrix. */
static int isRefused(Shape s, void* c) {
  const float floats[] = {0, 1};
  const double doubles[] = {0, 1};
  const char* scalars =
      s.elementBytes == sizeof(float) ? (const char*)floats : (const char*)doubles;
  return gemm(s, scalars, NULL, NULL, scalars + s.elementBytes, c) == CUBLAS_STATUS_INVALID_VALUE;
}

/* For a call that the library has refused, without saying why. */
static int positionOfBadArgument(Shape s, void* c) {
  if (s.transa == CUBLAS_OP_CONJG) return 1;
  if (s.transb == CUBLAS_OP_CONJG) return 2;
  if (s.m < 0 || s.n < 0 || s.k < 0) return s.m < 0 ? 3 : s.n < 0 ? 4 : 5;
  s.ldc = kAmpleLd;
  Shape withGoodLdb = s;
  withGoodLdb.ldb = kAmpleLd;
  if (isRefused(withGoodLdb, c)) return 8;
  return isRefused(s, c) ? 10 : 13;
}

static void multiply(const char* routine, Shape s, const void* alpha, const void* a, const void* b,
                     const void* beta, void* c) {
  if (isRefused(s, c)) {
    reportBadArgument(routine, positionOfBadArgument(s, c));
    return;
  }
  const size_t bytesA = s.elementBytes * s.lda * (s.transa == CUBLAS_OP_N ? s.k : s.m);
  const size_t bytesB = s.elementBytes * s.ldb * (s.transb == CUBLAS_OP_N ? s.n : s.k);
  const size_t bytesC = s.elementBytes * s.ldc * s.n;
  void* const result = toDevice(2, c, bytesC);
  require(gemm(s, alpha, toDevice(0, a, bytesA), toDevice(1, b, bytesB), beta, result), routine);
  toHost(c, result, bytesC);
}

#define DEFINE_GEMM(symbol, routine, Real)                                                      \
  void symbol(const char* transa, const char* transb, const int* m, const int* n, const int* k, \
              const Real* alpha, const Real* a, const int* lda, const Real* b, const int* ldb,  \
              const Real* beta, Real* c, const int* ldc) {                                      \
    const Shape shape = {                                                                       \
        sizeof(Real), operationOf(transa), operationOf(transb), *m, *n, *k, *lda, *ldb, *ldc};  \
    multiply(routine, shape, alpha, a, b, beta, c);                                             \
  }

DEFINE_GEMM(sgemm_, "SGEMM ", float)
DEFINE_GEMM(dgemm_, "DGEMM ", double)
