// Checks a SYRK, HERK or TRSM call and translates it into a Call.
#pragma once

#include "api/classic.hpp"

namespace switchblas {

struct SyrkRequest {
  cublasFillMode_t uplo;
  cublasOperation_t trans;
  int64_t n;
  int64_t k;
  const void* alpha;
  Matrix a;
  Matrix b;  // A again, except in the x forms
  const void* beta;
  Matrix c;
  CallTypes types;
  bool isHermitian = false;
  bool hasRealAlpha = false;
};

struct TrsmRequest {
  cublasSideMode_t side;
  cublasFillMode_t uplo;
  cublasOperation_t trans;
  cublasDiagType_t diag;
  int64_t m;
  int64_t n;
  const void* alpha;
  Matrix a;
  Matrix b;
  CallTypes types;
};

Outcome serve(ThreadState& thread, cublasHandle_t handle, const SyrkRequest& request);
Outcome serve(ThreadState& thread, cublasHandle_t handle, const TrsmRequest& request);

}  // namespace switchblas
