#include "tools/harness/triangular_call.hpp"

#include "tools/harness/library_call.hpp"
#include "tools/harness/operations.hpp"

namespace switchblas::harness {
namespace {

template <class Size>
cublasStatus_t callWithSizes(TriangularEntry entry, cublasHandle_t handle, const Problem& p,
                             const Operands& o, const void* alpha, const void* beta) {
  const auto size = [](int64_t value) { return static_cast<Size>(value); };
  const cublasFillMode_t fill =
      p.triangle == Triangle::lower ? CUBLAS_FILL_MODE_LOWER : CUBLAS_FILL_MODE_UPPER;
  if (p.operation == Operation::trsm) {
    const bool isLeft = p.side == Side::left;
    const Matrix& t = isLeft ? o.a : o.b;
    return call(entry.function, handle, isLeft ? CUBLAS_SIDE_LEFT : CUBLAS_SIDE_RIGHT, fill,
                operationOf(p.layout != Layout::nn),
                p.unitDiagonal ? CUBLAS_DIAG_UNIT : CUBLAS_DIAG_NON_UNIT, size(p.m), size(p.n),
                alpha, t.data, size(t.ld), o.d.data, size(o.d.ld));
  }
  const cublasOperation_t trans =
      conjugatesA(p.conjugated) ? CUBLAS_OP_C : operationOf(transposesA(p.layout));
  const auto callWith = [&](auto... b) {
    return call(entry.function, handle, fill, trans, size(p.n), size(p.k), alpha, o.a.data,
                size(o.a.ld), b..., beta, o.d.data, size(o.d.ld));
  };
  return entry.takesB ? callWith(o.b.data, size(o.b.ld)) : callWith();
}

}  // namespace

cublasMath_t mathModeOf(Precision precision) {
  if (precision == Precision::tf32) return CUBLAS_TF32_TENSOR_OP_MATH;
  return precision == Precision::native ? CUBLAS_PEDANTIC_MATH : CUBLAS_DEFAULT_MATH;
}

std::string triangularRoutineOf(const Problem& problem, bool isB) {
  const char* const letters = problem.form == Form::complex ? "CZ" : "SD";
  const std::string prefix =
      std::string("cublas") + letters[problem.input == DataType::f32 ? 0 : 1];
  if (problem.operation == Operation::trsm) return prefix + "trsm_v2";
  return prefix + (isHerk(problem) ? "herk" : "syrk") + (isB ? "_v2" : "x");
}

cublasStatus_t callTriangular(TriangularEntry entry, cublasHandle_t handle, const Problem& problem,
                              const Operands& operands, const void* alpha, const void* beta) {
  const auto run = entry.isWide ? callWithSizes<int64_t> : callWithSizes<int>;
  return run(entry, handle, problem, operands, alpha, beta);
}

}  // namespace switchblas::harness
