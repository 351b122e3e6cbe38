#include "api/lt_scales.hpp"

#include "api/types.hpp"

namespace switchblas {
namespace {

std::optional<Scale> scaleOf(const LtScale& scale) {
  switch (scale.mode) {
    case CUBLASLT_MATMUL_MATRIX_SCALE_SCALAR_32F:
      return Scale{scale.data};
    case CUBLASLT_MATMUL_MATRIX_SCALE_OUTER_VEC_32F:
      return Scale{.data = scale.data, .isVector = true};
    case CUBLASLT_MATMUL_MATRIX_SCALE_VEC128_32F:
      return Scale{.data = scale.data, .isVector = true, .inBlocks = true};
    case CUBLASLT_MATMUL_MATRIX_SCALE_BLK128x128_32F:
      return Scale{.data = scale.data, .inBlocks = true};
    default:
      return std::nullopt;
  }
}

bool goTogether(const Scale& a, const Scale& b) {
  return a.inBlocks == b.inBlocks &&
         (a.inBlocks ? a.isVector || b.isVector : a.isVector == b.isVector);
}

bool isAligned(const void* address) {
  return reinterpret_cast<uintptr_t>(address) % kFullAlignment == 0;
}

bool isAligned(const Matrix& matrix, DataType type) {
  return isAligned(matrix.data) && matrix.ld * sizeOf(type) % kFullAlignment == 0;
}

const char* whyBlockScalesAreDeclined(const Call& call) {
  const Problem& p = call.problem;
  const Operands& o = call.operands;
  const bool aligned = isAligned(o.a, p.input) && isAligned(o.b, p.input) &&
                       isAligned(o.scaleA.data) && isAligned(o.scaleB.data) && p.m % 4 == 0 &&
                       p.n % 4 == 0;
  return aligned && !p.pointerArrays ? nullptr : "block scales with odd sizes or addresses";
}

const char* whyFp8OutputIsDeclined(const Call& call, const LtLayout& d) {
  const Problem& p = call.problem;
  const Operands& o = call.operands;
  if (sizeOf(p.output) != 2 || (d.type == CUDA_R_8F_E5M2 && p.input == DataType::e4m3)) {
    return "FP8 output with types that no kernel covers";
  }
  if (o.scaleA.isVector || o.scaleA.inBlocks || p.batch > 1 || p.pointerArrays) {
    return "FP8 output with more than one scale or matrix";
  }
  const int64_t contiguousSide = d.order == CUBLASLT_ORDER_ROW ? p.n : p.m;
  const bool aligned = isAligned(o.a, p.input) && isAligned(o.b, p.input) &&
                       isAligned(o.c, p.output) && isAligned(o.d, DataType::e4m3) &&
                       contiguousSide % kFullAlignment == 0;
  return aligned ? nullptr : "FP8 output with odd sizes or addresses";
}

}  // namespace

const char* setScales(Call& call, const LtOperation& operation, const LtLayout& d) {
  const std::optional<Scale> a = scaleOf(operation.scaleA);
  const std::optional<Scale> b = scaleOf(operation.scaleB);
  if (!a || !b || !goTogether(*a, *b)) return "scale modes that no kernel covers";
  const bool areMany = a->isVector || a->inBlocks;
  if (!isFp8(call.problem.input) &&
      (a->data != nullptr || b->data != nullptr || areMany || isFp8(d.type))) {
    return "scales or FP8 output, with inputs that are not FP8";
  }
  // cuBLASLt does not say what either would mean.
  if (areMany && (a->data == nullptr || b->data == nullptr || call.problem.batch > 1)) {
    return "vector or block scales that are null, or for a batch";
  }
  call.operands.scaleA = *a;
  call.operands.scaleB = *b;

  if (operation.scaleC != nullptr) return "a scale on C";
  if (isFp8(d.type)) {
    call.operands.fp8Output = {operation.scaleD, operation.amax,
                               d.type == CUDA_R_8F_E5M2 ? Fp8Format::e5m2 : Fp8Format::e4m3};
    return whyFp8OutputIsDeclined(call, d);
  }
  if (operation.amax != nullptr || operation.scaleD != nullptr)
    return "amax or a scale, for a D that is not FP8";
  return a->inBlocks ? whyBlockScalesAreDeclined(call) : nullptr;
}

}  // namespace switchblas
