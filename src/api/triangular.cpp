#include "api/triangular.hpp"

#include <algorithm>

namespace switchblas {
namespace {

std::optional<Triangle> triangleOf(cublasFillMode_t uplo) {
  if (uplo == CUBLAS_FILL_MODE_LOWER) return Triangle::lower;
  return uplo == CUBLAS_FILL_MODE_UPPER ? std::optional(Triangle::upper) : std::nullopt;
}

}  // namespace

Outcome serve(ThreadState& thread, cublasHandle_t handle, const SyrkRequest& request) {
  const auto& [uplo, trans, n, k, alpha, a, b, beta, c, types, isHermitian, hasRealAlpha] = request;
  const std::optional<Triangle> triangle = triangleOf(uplo);
  if (!triangle) return Outcome::invalid("an unknown triangle");
  if (!isOperation(trans)) return Outcome::invalid("an unknown operation");
  if (std::min(n, k) < 0) return Outcome::invalid("a negative size");

  const bool turnsA = trans != CUBLAS_OP_N;
  Call call{.problem = {.m = n,
                        .n = n,
                        .k = k,
                        .layout = layoutOf(turnsA, !turnsA),
                        .conjugated = conjugatedOf(isHermitian && turnsA, isHermitian && !turnsA),
                        .operation = Operation::syrk,
                        .triangle = *triangle},
            .operands = {.a = a, .b = b, .c = c},
            .hasRealAlpha = hasRealAlpha,
            .hasRealBeta = isHermitian};
  if (!holdsColumnsOf(a, storedA(call.problem))) return Outcome::invalid("lda is too small");
  if (!holdsColumnsOf(b, storedB(call.problem))) return Outcome::invalid("ldb is too small");
  if (!holdsColumnsOf(c, storedC(call.problem))) return Outcome::invalid("ldc is too small");
  setTypes(call, types);
  if (call.problem.form == Form::complex && trans == (isHermitian ? CUBLAS_OP_T : CUBLAS_OP_C)) {
    return Outcome::declined("a transposition that BLAS does not define, but cuBLAS takes",
                             call.problem);
  }
  return finish(thread, handle, {types, alpha, beta}, call);
}

Outcome serve(ThreadState& thread, cublasHandle_t handle, const TrsmRequest& request) {
  const auto& [side, uplo, trans, diag, m, n, alpha, a, b, types] = request;
  const std::optional<Triangle> triangle = triangleOf(uplo);
  const bool isLeft = side == CUBLAS_SIDE_LEFT;
  if (!isLeft && side != CUBLAS_SIDE_RIGHT) return Outcome::invalid("an unknown side");
  if (!triangle) return Outcome::invalid("an unknown triangle");
  if (!isOperation(trans)) return Outcome::invalid("an unknown operation");
  if (diag != CUBLAS_DIAG_UNIT && diag != CUBLAS_DIAG_NON_UNIT) {
    return Outcome::invalid("an unknown kind of diagonal");
  }
  if (std::min(m, n) < 0) return Outcome::invalid("a negative size");
  const int64_t k = isLeft ? m : n;
  if (!holdsColumnsOf(a, {k, k})) return Outcome::invalid("lda is too small");
  if (!holdsColumnsOf(b, {m, n})) return Outcome::invalid("ldb is too small");

  const bool turns = trans != CUBLAS_OP_N;
  Call call{{.m = m,
             .n = n,
             .k = k,
             .layout = layoutOf(isLeft && turns, !isLeft && turns),
             .operation = Operation::trsm,
             .triangle = *triangle,
             .side = isLeft ? Side::left : Side::right,
             .unitDiagonal = diag == CUBLAS_DIAG_UNIT},
            {.a = isLeft ? a : b, .b = isLeft ? b : a, .c = b}};
  // It has no beta, and normalise() drops the one given here.
  return finish(thread, handle, {types, alpha, alpha}, call);
}

}  // namespace switchblas
