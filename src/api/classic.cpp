#include "api/classic.hpp"

#include <algorithm>

#include "api/unsplit_requests.hpp"
#include "core/normalise.hpp"
#include "runtime/cublas/handle.hpp"
#include "runtime/cublas/later_names.h"

namespace switchblas {
namespace {

bool isAlgorithm(int algo) {
  return (algo >= CUBLAS_GEMM_DEFAULT && algo <= CUBLAS_GEMM_ALGO23) ||
         (algo >= CUBLAS_GEMM_DEFAULT_TENSOR_OP && algo <= CUBLAS_GEMM_ALGO15_TENSOR_OP) ||
         algo == CUBLAS_GEMM_AUTOTUNE;
}

// A vector as one row whose ld is the increment. A negative increment starts from the far end.
Matrix asRow(Matrix vector, int64_t length) {
  if (vector.ld < 0) vector.offset = (1 - length) * vector.ld;
  return vector;
}

}  // namespace

bool holdsColumnsOf(const Matrix& matrix, Extent stored) {
  return matrix.ld >= std::max<int64_t>(1, stored.rows);
}

Outcome finish(ThreadState& thread, cublasHandle_t handle, const CommonArguments& common,
               Call& call) {
  Problem& problem = call.problem;
  Operands& operands = call.operands;
  if (const char* why = setTypes(call, common.types)) {
    return Outcome::declined(why, flopsOf(problem, common.types));
  }
  if (problem.m == 0 || problem.n == 0 || problem.batch == 0) return Outcome::nothingToDo();
  if (common.alpha == nullptr || common.beta == nullptr || operands.c.data == nullptr) {
    return Outcome::invalid("alpha, beta or the result is null");
  }
  if (breaksIntegerAlignment(call)) return Outcome::declined(kIntegerAlignmentReason, problem);

  HandleState state;
  if (const cublasStatus_t status = readHandle(handle, state); status != CUBLAS_STATUS_SUCCESS) {
    return Outcome::failed(status, "cuBLAS does not know the handle");
  }
  if (problem.input == DataType::f64 && controlsFp64Emulation(handle)) {
    return Outcome::declined(kFp64EmulationReason, flopsOf(problem));
  }
  const Settings& settings = thread.board->settings();
  problem.precision = precisionOf(problem.input, common.types.compute, state.mathMode, settings);
  // cuBLAS never rounds the inputs of a GEMV, but a lone token must match one in a GEMM.
  if (common.isGemv && problem.precision == Precision::tf32 && !settings.batchInvariant) {
    problem.precision = settings.nativeFp32 ? Precision::native : Precision::standard;
  }
  setScalars(call, common.alpha, common.beta, state.pointerMode == CUBLAS_POINTER_MODE_DEVICE);
  operands.d = operands.c;
  call.smTarget = state.smTarget;
  const Workspace workspace = workspaceOf(handle, state.stream);
  if (forbidsSplitting(workspace.bytes, problem)) problem.invariance = Invariance::acrossCalls;
  return dispatch(call, state.stream, workspace, thread);
}

Problem shapeOf(const GemmRequest& request) {
  return {.m = request.m,
          .n = request.n,
          .k = request.k,
          .batch = request.batch.count,
          .layout = layoutOf(request.transa != CUBLAS_OP_N, request.transb != CUBLAS_OP_N),
          .pointerArrays = request.batch.pointerArrays,
          .conjugated = conjugatedOf(request.transa == CUBLAS_OP_C, request.transb == CUBLAS_OP_C)};
}

const char* whyShapeIsInvalid(const GemmRequest& request) {
  const Problem shape = shapeOf(request);
  if (!isOperation(request.transa) || !isOperation(request.transb)) return "an unknown operation";
  if (std::min({shape.m, shape.n, shape.k, shape.batch}) < 0) return "a negative size";
  if (!holdsColumnsOf(request.a, storedA(shape))) return "lda is too small";
  if (!holdsColumnsOf(request.b, storedB(shape))) return "ldb is too small";
  if (!holdsColumnsOf(request.c, storedC(shape))) return "ldc is too small";
  return nullptr;
}

Outcome serve(ThreadState& thread, cublasHandle_t handle, const GemmRequest& request) {
  if (const char* why = whyShapeIsInvalid(request)) return Outcome::invalid(why);
  if (!isAlgorithm(request.algo)) return Outcome::invalid("an unknown algorithm");
  Call call{shapeOf(request), {.a = request.a, .b = request.b, .c = request.c}};
  return finish(thread, handle, {request.types, request.alpha, request.beta}, call);
}

Outcome serve(ThreadState& thread, cublasHandle_t handle, const GemvRequest& request) {
  const auto& [trans, m, n, alpha, a, x, beta, y, types, batch] = request;
  if (!isOperation(trans)) return Outcome::invalid("an unknown operation");
  if (std::min({m, n, batch.count}) < 0) return Outcome::invalid("a negative size");
  if (!holdsColumnsOf(a, {m, n})) return Outcome::invalid("lda is too small");
  if (x.ld == 0 || y.ld == 0) return Outcome::invalid("an increment is 0");
  // Unlike a GEMM with k = 0, this does not even scale y.
  if (m == 0 || n == 0) return Outcome::nothingToDo();

  const bool transposed = trans != CUBLAS_OP_N;
  const int64_t lengthX = transposed ? m : n;
  const int64_t lengthY = transposed ? n : m;
  Call call{{.m = lengthY,
             .n = 1,
             .k = lengthX,
             .batch = batch.count,
             .layout = layoutOf(transposed, x.ld != 1),
             .pointerArrays = batch.pointerArrays,
             .conjugated = conjugatedOf(trans == CUBLAS_OP_C, false)},
            {.a = a,
             .b = x.ld == 1 ? asColumn(x, lengthX) : asRow(x, lengthX),
             .c = y.ld == 1 ? asColumn(y, lengthY) : asRow(y, lengthY)}};
  if (y.ld != 1) transpose(call);
  return finish(thread, handle, {types, alpha, beta, true}, call);
}

}  // namespace switchblas
