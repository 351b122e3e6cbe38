/* Fortran's SGEMM and DGEMM on the library, so that the reference BLAS tester can judge it. It is
 * preloaded into the tester, copies each call's matrices to the GPU, and copies C back. */
#include <ctype.h>
#include <cublas_v2.h>
#include <cuda_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

/* The tester's own, which notes the position of the bad argument. */
void xerbla_(const char* routine, const int* position, size_t routineLength);

typedef struct {
  size_t elementBytes;
  cublasOperation_t transa, transb;
  int m, n, k, lda, ldb, ldc;
} Shape;

static void require(int status, const char* action) {
  if (status == 0) return;
  fprintf(stderr, "%s failed with status %d\n", action, status);
  exit(1);
}

static cublasOperation_t operationOf(const char* letter) {
  switch (toupper(*letter)) {
    case 'N':
      return CUBLAS_OP_N;
    case 'T':
      return CUBLAS_OP_T;
    case 'C':
      return CUBLAS_OP_C;
    default:
      return CUBLAS_OP_CONJG; /* which no GEMM takes */
  }
}

static cublasStatus_t gemm(Shape s, const void* alpha, const void* a, const void* b,
                           const void* beta, void* c) {
  static cublasHandle_t handle;
  if (handle == NULL) require(cublasCreate(&handle), "cublasCreate");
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
  enum { kAmpleLd = 1000 };
  if (s.transa == CUBLAS_OP_CONJG) return 1;
  if (s.transb == CUBLAS_OP_CONJG) return 2;
  if (s.m < 0 || s.n < 0 || s.k < 0) return s.m < 0 ? 3 : s.n < 0 ? 4 : 5;
  s.ldc = kAmpleLd;
  Shape withGoodLdb = s;
  withGoodLdb.ldb = kAmpleLd;
  if (isRefused(withGoodLdb, c)) return 8;
  return isRefused(s, c) ? 10 : 13;
}

static void* toDevice(int slot, const void* matrix, size_t bytes) {
  enum { kSlotBytes = 1 << 16 }; /* the tester's matrices are at most 65 x 65 */
  static char* memory;
  if (bytes == 0) return NULL;
  require(bytes > kSlotBytes, "fitting a matrix");
  if (memory == NULL) require(cudaMalloc((void**)&memory, (size_t)3 * kSlotBytes), "cudaMalloc");
  char* const copy = memory + (size_t)slot * kSlotBytes;
  require(cudaMemcpy(copy, matrix, bytes, cudaMemcpyHostToDevice), "copying to the GPU");
  return copy;
}

static void multiply(const char* routine, Shape s, const void* alpha, const void* a, const void* b,
                     const void* beta, void* c) {
  if (isRefused(s, c)) {
    const int position = positionOfBadArgument(s, c);
    xerbla_(routine, &position, 6);
    return;
  }
  const size_t bytesA = s.elementBytes * s.lda * (s.transa == CUBLAS_OP_N ? s.k : s.m);
  const size_t bytesB = s.elementBytes * s.ldb * (s.transb == CUBLAS_OP_N ? s.n : s.k);
  const size_t bytesC = s.elementBytes * s.ldc * s.n;
  void* const result = toDevice(2, c, bytesC);
  require(gemm(s, alpha, toDevice(0, a, bytesA), toDevice(1, b, bytesB), beta, result), routine);
  if (bytesC > 0) require(cudaMemcpy(c, result, bytesC, cudaMemcpyDeviceToHost), "copying C back");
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
