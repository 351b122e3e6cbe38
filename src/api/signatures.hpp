// cuBLAS's parameter lists, one function for each form. Each only gathers its arguments into a
// request; symbols.def says which entry points have which form.
#pragma once

#include "api/classic.hpp"
#include "api/grouped.hpp"
#include "api/triangular.hpp"

namespace switchblas::signatures {

using Op = cublasOperation_t;
using Fill = cublasFillMode_t;
using Size = int64_t;
using Type = cudaDataType;
using Compute = cublasComputeType_t;
using Algo = cublasGemmAlgo_t;

template <class T>
GemmRequest gemm(Op transa, Op transb, Size m, Size n, Size k, const T* alpha, const T* a, Size lda,
                 const T* b, Size ldb, const T* beta, T* c, Size ldc) {
  return {transa, transb, m, n, k, alpha, {a, lda}, {b, ldb}, beta, {c, ldc}, typesOf<T>()};
}

template <class T>
GemmRequest gemmBatched(Op transa, Op transb, Size m, Size n, Size k, const T* alpha,
                        const T* const* a, Size lda, const T* const* b, Size ldb, const T* beta,
                        T* const* c, Size ldc, Size count) {
  const Batch batch{count, true};
  return {transa, transb, m, n, k, alpha, {a, lda}, {b, ldb}, beta, {c, ldc}, typesOf<T>(), batch};
}

template <class T>
GemmRequest gemmStrided(Op transa, Op transb, Size m, Size n, Size k, const T* alpha, const T* a,
                        Size lda, Size strideA, const T* b, Size ldb, Size strideB, const T* beta,
                        T* c, Size ldc, Size strideC, Size count) {
  const Matrix matrixA{a, lda, strideA};
  const Matrix matrixB{b, ldb, strideB};
  const Matrix matrixC{c, ldc, strideC};
  return {transa, transb, m, n, k, alpha, matrixA, matrixB, beta, matrixC, typesOf<T>(), {count}};
}

inline GemmRequest gemmStridedEx(Op transa, Op transb, Size m, Size n, Size k, const void* alpha,
                                 const void* a, Type typeA, Size lda, Size strideA, const void* b,
                                 Type typeB, Size ldb, Size strideB, const void* beta,
                                 const void* c, Type typeC, Size ldc, Size strideC, Size count,
                                 Compute compute, Algo algo) {
  return {.transa = transa,
          .transb = transb,
          .m = m,
          .n = n,
          .k = k,
          .alpha = alpha,
          .a = {a, lda, strideA},
          .b = {b, ldb, strideB},
          .beta = beta,
          .c = {c, ldc, strideC},
          .types = {typeA, typeB, typeC, compute},
          .batch = {count},
          .algo = algo};
}

inline GemmRequest gemmEx(Op transa, Op transb, Size m, Size n, Size k, const void* alpha,
                          const void* a, Type typeA, Size lda, const void* b, Type typeB, Size ldb,
                          const void* beta, const void* c, Type typeC, Size ldc, Compute compute,
                          Algo algo) {
  return gemmStridedEx(transa, transb, m, n, k, alpha, a, typeA, lda, 0, b, typeB, ldb, 0, beta, c,
                       typeC, ldc, 0, 1, compute, algo);
}

inline GemmRequest gemmBatchedEx(Op transa, Op transb, Size m, Size n, Size k, const void* alpha,
                                 const void* const* a, Type typeA, Size lda, const void* const* b,
                                 Type typeB, Size ldb, const void* beta, void* const* c, Type typeC,
                                 Size ldc, Size count, Compute compute, Algo algo) {
  GemmRequest request = gemmEx(transa, transb, m, n, k, alpha, a, typeA, lda, b, typeB, ldb, beta,
                               c, typeC, ldc, compute, algo);
  request.batch = {count, true};
  return request;
}

// SgemmEx and CgemmEx, which compute in the type of their scalars.
template <class Scale>
GemmRequest typedGemmEx(Op transa, Op transb, Size m, Size n, Size k, const Scale* alpha,
                        const void* a, Type typeA, Size lda, const void* b, Type typeB, Size ldb,
                        const Scale* beta, void* c, Type typeC, Size ldc) {
  return gemmEx(transa, transb, m, n, k, alpha, a, typeA, lda, b, typeB, ldb, beta, c, typeC, ldc,
                typesOf<Scale>().compute, CUBLAS_GEMM_DEFAULT);
}

template <class T>
GemvRequest gemv(Op trans, Size m, Size n, const T* alpha, const T* a, Size lda, const T* x,
                 Size incx, const T* beta, T* y, Size incy) {
  return {trans, m, n, alpha, {a, lda}, {x, incx}, beta, {y, incy}, typesOf<T>()};
}

template <class Scale, class In, class Out>
GemvRequest gemvBatched(Op trans, Size m, Size n, const Scale* alpha, const In* const* a, Size lda,
                        const In* const* x, Size incx, const Scale* beta, Out* const* y, Size incy,
                        Size count) {
  const CallTypes types = typesOf<Scale, In, Out>();
  return {trans, m, n, alpha, {a, lda}, {x, incx}, beta, {y, incy}, types, {count, true}};
}

template <class Scale, class In, class Out>
GemvRequest gemvStrided(Op trans, Size m, Size n, const Scale* alpha, const In* a, Size lda,
                        Size strideA, const In* x, Size incx, Size strideX, const Scale* beta,
                        Out* y, Size incy, Size strideY, Size count) {
  const CallTypes types = typesOf<Scale, In, Out>();
  const Matrix vectorX{x, incx, strideX};
  const Matrix vectorY{y, incy, strideY};
  return {trans, m, n, alpha, {a, lda, strideA}, vectorX, beta, vectorY, types, {count}};
}

template <class T>
SyrkRequest syrkx(Fill uplo, Op trans, Size n, Size k, const T* alpha, const T* a, Size lda,
                  const T* b, Size ldb, const T* beta, T* c, Size ldc) {
  return {uplo, trans, n, k, alpha, {a, lda}, {b, ldb}, beta, {c, ldc}, typesOf<T>()};
}

template <class T>
SyrkRequest syrk(Fill uplo, Op trans, Size n, Size k, const T* alpha, const T* a, Size lda,
                 const T* beta, T* c, Size ldc) {
  return syrkx(uplo, trans, n, k, alpha, a, lda, a, lda, beta, c, ldc);
}

template <class Alpha, class Real, class T>
SyrkRequest herkx(Fill uplo, Op trans, Size n, Size k, const Alpha* alpha, const T* a, Size lda,
                  const T* b, Size ldb, const Real* beta, T* c, Size ldc) {
  SyrkRequest request{uplo, trans, n, k, alpha, {a, lda}, {b, ldb}, beta, {c, ldc}, typesOf<T>()};
  request.isHermitian = true;
  request.hasRealAlpha = std::is_same_v<Alpha, Real>;
  return request;
}

template <class Real, class T>
SyrkRequest herk(Fill uplo, Op trans, Size n, Size k, const Real* alpha, const T* a, Size lda,
                 const Real* beta, T* c, Size ldc) {
  return herkx(uplo, trans, n, k, alpha, a, lda, a, lda, beta, c, ldc);
}

template <class T>
TrsmRequest trsm(cublasSideMode_t side, Fill uplo, Op trans, cublasDiagType_t diag, Size m, Size n,
                 const T* alpha, const T* a, Size lda, T* b, Size ldb) {
  return {side, uplo, trans, diag, m, n, alpha, {a, lda}, {b, ldb}, typesOf<T>()};
}

inline GroupedRequest grouped(const Op* transa, const Op* transb, Sizes m, Sizes n, Sizes k,
                              const void* alpha, const void* const* a, Type typeA, Sizes lda,
                              const void* const* b, Type typeB, Sizes ldb, const void* beta,
                              void* const* c, Type typeC, Sizes ldc, Size count, Sizes matrices,
                              Compute compute) {
  const CallTypes types{typeA, typeB, typeC, compute};
  return {transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, count, matrices, types};
}

template <class T>
GroupedRequest grouped(const Op* transa, const Op* transb, Sizes m, Sizes n, Sizes k,
                       const T* alpha, const T* const* a, Sizes lda, const T* const* b, Sizes ldb,
                       const T* beta, T* const* c, Sizes ldc, Size count, Sizes matrices) {
  const CallTypes types = typesOf<T>();
  return {transa, transb, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, count, matrices, types};
}

}  // namespace switchblas::signatures
