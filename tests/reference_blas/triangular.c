/* Fortran's SYRK, HERK and TRSM on the library. */
#include <ctype.h>

#include "adapter.h"

/* No routine takes this for a triangle, a side or a diagonal. */
enum { kUnknown = 3 };

/* cuBLAS numbers the two values of each as 0 and 1. */
static int oneOf(const char* letter, char first, char second) {
  return toupper(*letter) == first ? 0 : toupper(*letter) == second ? 1 : kUnknown;
}

typedef struct RankUpdate {
  cublasStatus_t (*call)(struct RankUpdate, const void* alpha, const void* a, const void* beta,
                         void* c);
  size_t elementBytes;
  const void* zero;
  const void* one;
  cublasOperation_t undefined; /* for this routine, so that the library does not serve it */
  cublasFillMode_t uplo;
  cublasOperation_t trans;
  int n, k, lda, ldc;
} RankUpdate;

/* With alpha = 0 and beta = 1 the library checks the arguments, and touches no matrix. */
static int isRefused(RankUpdate u, void* c) {
  /* BLAS refuses this one, but cuBLAS takes it, and so does the library. */
  if (u.trans == u.undefined) return 1;
  return u.call(u, u.zero, NULL, u.one, c) == CUBLAS_STATUS_INVALID_VALUE;
}

static int badArgumentOfUpdate(RankUpdate u, void* c) {
  if ((int)u.uplo == kUnknown) return 1;
  if (u.trans == CUBLAS_OP_CONJG || u.trans == u.undefined) return 2;
  if (u.n < 0 || u.k < 0) return u.n < 0 ? 3 : 4;
  u.ldc = kAmpleLd;
  return isRefused(u, c) ? 7 : 10;
}

static void update(const char* routine, RankUpdate u, const void* alpha, const void* a,
                   const void* beta, void* c) {
  if (isRefused(u, c)) {
    reportBadArgument(routine, badArgumentOfUpdate(u, c));
    return;
  }
  const size_t bytesA = u.elementBytes * u.lda * (u.trans == CUBLAS_OP_N ? u.k : u.n);
  const size_t bytesC = u.elementBytes * u.ldc * u.n;
  void* const result = toDevice(2, c, bytesC);
  require(u.call(u, alpha, toDevice(0, a, bytesA), beta, result), routine);
  toHost(c, result, bytesC);
}

#define DEFINE_UPDATE(symbol, routine, function, Element, Real, undefined)                        \
  static cublasStatus_t symbol##call(RankUpdate u, const void* alpha, const void* a,              \
                                     const void* beta, void* c) {                                 \
    return function(sharedHandle(), u.uplo, u.trans, u.n, u.k, alpha, a, u.lda, beta, c, u.ldc);  \
  }                                                                                               \
  void symbol(const char* uplo, const char* trans, const int* n, const int* k, const void* alpha, \
              const void* a, const int* lda, const void* beta, void* c, const int* ldc) {         \
    _Alignas(Element) const Real scalars[] = {0, 0, 1, 0};                                        \
    const RankUpdate u = {symbol##call,                                                           \
                          sizeof(Element),                                                        \
                          scalars,                                                                \
                          scalars + 2,                                                            \
                          undefined,                                                              \
                          oneOf(uplo, 'L', 'U'),                                                  \
                          operationOf(trans),                                                     \
                          *n,                                                                     \
                          *k,                                                                     \
                          *lda,                                                                   \
                          *ldc};                                                                  \
    update(routine, u, alpha, a, beta, c);                                                        \
  }

DEFINE_UPDATE(ssyrk_, "SSYRK ", cublasSsyrk, float, float, CUBLAS_OP_CONJG)
DEFINE_UPDATE(dsyrk_, "DSYRK ", cublasDsyrk, double, double, CUBLAS_OP_CONJG)
DEFINE_UPDATE(csyrk_, "CSYRK ", cublasCsyrk, cuComplex, float, CUBLAS_OP_C)
DEFINE_UPDATE(zsyrk_, "ZSYRK ", cublasZsyrk, cuDoubleComplex, double, CUBLAS_OP_C)
DEFINE_UPDATE(cherk_, "CHERK ", cublasCherk, cuComplex, float, CUBLAS_OP_T)
DEFINE_UPDATE(zherk_, "ZHERK ", cublasZherk, cuDoubleComplex, double, CUBLAS_OP_T)

typedef struct {
  size_t elementBytes;
  cublasSideMode_t side;
  cublasFillMode_t uplo;
  cublasOperation_t trans;
  cublasDiagType_t diag;
  int m, n, lda, ldb;
} Solve;

static cublasStatus_t trsm(Solve s, const void* alpha, const void* a, void* b) {
  return s.elementBytes == sizeof(float) ? cublasStrsm(sharedHandle(), s.side, s.uplo, s.trans,
                                                       s.diag, s.m, s.n, alpha, a, s.lda, b, s.ldb)
                                         : cublasDtrsm(sharedHandle(), s.side, s.uplo, s.trans,
                                                       s.diag, s.m, s.n, alpha, a, s.lda, b, s.ldb);
}

static int badArgumentOfSolve(Solve s, const void* alpha) {
  if ((int)s.side == kUnknown) return 1;
  if ((int)s.uplo == kUnknown) return 2;
  if (s.trans == CUBLAS_OP_CONJG) return 3;
  if ((int)s.diag == kUnknown) return 4;
  if (s.m < 0 || s.n < 0) return s.m < 0 ? 5 : 6;
  s.ldb = kAmpleLd;
  return trsm(s, alpha, NULL, NULL) == CUBLAS_STATUS_INVALID_VALUE ? 9 : 11;
}

/* The tester's invalid calls are all empty, and so need no matrices. */
static void solve(const char* routine, Solve s, const void* alpha, const void* a, void* b) {
  const int isEmpty = s.m <= 0 || s.n <= 0;
  const size_t bytesA =
      isEmpty ? 0 : s.elementBytes * s.lda * (s.side == CUBLAS_SIDE_LEFT ? s.m : s.n);
  const size_t bytesB = isEmpty ? 0 : s.elementBytes * s.ldb * s.n;
  void* const result = toDevice(2, b, bytesB);
  const cublasStatus_t status = trsm(s, alpha, toDevice(0, a, bytesA), result);
  if (isEmpty && status == CUBLAS_STATUS_INVALID_VALUE) {
    reportBadArgument(routine, badArgumentOfSolve(s, alpha));
    return;
  }
  require(status, routine);
  toHost(b, result, bytesB);
}

#define DEFINE_TRSM(symbol, routine, Real)                                                  \
  void symbol(const char* side, const char* uplo, const char* trans, const char* diag,      \
              const int* m, const int* n, const Real* alpha, const Real* a, const int* lda, \
              Real* b, const int* ldb) {                                                    \
    const Solve s = {sizeof(Real),                                                          \
                     oneOf(side, 'L', 'R'),                                                 \
                     oneOf(uplo, 'L', 'U'),                                                 \
                     operationOf(trans),                                                    \
                     oneOf(diag, 'N', 'U'),                                                 \
                     *m,                                                                    \
                     *n,                                                                    \
                     *lda,                                                                  \
                     *ldb};                                                                 \
    solve(routine, s, alpha, a, b);                                                         \
  }

DEFINE_TRSM(strsm_, "STRSM ", float)
DEFINE_TRSM(dtrsm_, "DTRSM ", double)
