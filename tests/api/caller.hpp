// Makes the call that a Problem and its Operands describe, through any of cuBLAS's entry points, to
// our library or to the real one. FP8 needs cublasLtMatmul.
#pragma once

#include "core/operands.hpp"
#include "runtime/memory/workspace.hpp"
#include "tools/harness/operations.hpp"

namespace switchblas::test {

enum class Entry : uint8_t {
  ex,      // cublasGemmEx and its batched forms
  typed,   // cublas{S,D,C,Z,H}gemm and theirs, f16 with f16 scalars; SYRK, HERK and TRSM
  gemv,    // cublas{S,D,C,Z}gemv and the strided form; for n = 1
  lt,      // cublasLtMatmul, which takes a C apart from D, a bias and an activation
  ltRows,  // the same as the transposed product in row order, whose bias is per column
};

struct Route {
  Entry entry = Entry::ex;
  bool wide = false;  // the _64 twin
  bool toCublas = false;
};

// A handle. Threads may share it as long as their calls are alike in pointer mode and precision.
class Caller {
 public:
  explicit Caller(cudaStream_t stream);
  Caller(const Caller&) = delete;
  Caller& operator=(const Caller&) = delete;
  ~Caller();

  void use(cudaStream_t stream, Workspace workspace = {});
  // SYRK and HERK take their x form unless A is B.
  cublasStatus_t call(const Problem& problem, const Operands& operands, Route route = {},
                      harness::ImaginaryParts imaginary = {}) const;

  cublasHandle_t handle() const { return handle_; }

 private:
  cublasHandle_t handle_ = nullptr;
  cudaStream_t stream_ = nullptr;
  Workspace workspace_;
};

}  // namespace switchblas::test
