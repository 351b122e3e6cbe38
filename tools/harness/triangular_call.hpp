// Calls SYRK, HERK, their x forms or TRSM as a Problem and its Operands describe them.
#pragma once

#include <cublas_v2.h>

#include <string>

#include "core/operands.hpp"

namespace switchblas::harness {

// These routines, and the typed GEMMs, take their precision from the handle.
cublasMath_t mathModeOf(Precision precision);

// Such as "cublasZherk_v2". It is an x form, such as "cublasSsyrkx", unless A `isB`.
std::string triangularRoutineOf(const Problem& problem, bool isB);

struct TriangularEntry {
  void* function = nullptr;
  bool isWide = false;  // the _64 twin
  bool takesB = false;  // an x form
};

// The scalars are wherever the handle expects them.
cublasStatus_t callTriangular(TriangularEntry entry, cublasHandle_t handle, const Problem& problem,
                              const Operands& operands, const void* alpha, const void* beta);

}  // namespace switchblas::harness
