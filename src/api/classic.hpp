// Checks a GEMM or GEMV call of the classic API and translates it into a Call. Arguments are
// checked before the handle or the device is touched.
#pragma once

#include "api/types.hpp"
#include "runtime/dispatch.hpp"

namespace switchblas {

struct Batch {
  int64_t count = 1;
  bool pointerArrays = false;
};

struct GemmRequest {
  cublasOperation_t transa;
  cublasOperation_t transb;
  int64_t m;
  int64_t n;
  int64_t k;
  const void* alpha;
  Matrix a;
  Matrix b;
  const void* beta;
  Matrix c;
  CallTypes types;
  Batch batch;
  cublasGemmAlgo_t algo = CUBLAS_GEMM_DEFAULT;
};

struct GemvRequest {
  cublasOperation_t trans;
  int64_t m;
  int64_t n;
  const void* alpha;
  Matrix a;
  Matrix x;  // a vector's ld is its increment
  const void* beta;
  Matrix y;
  CallTypes types;
  Batch batch;
};

struct CommonArguments {
  CallTypes types;
  const void* alpha;
  const void* beta;
  bool isGemv = false;
};

bool holdsColumnsOf(const Matrix& matrix, Extent stored);

// All that the classic entry points share, once the call has its shape and its matrices.
Outcome finish(ThreadState& thread, cublasHandle_t handle, const CommonArguments& common,
               Call& call);

// The sizes and layout of a request, and why they are invalid (null if they are not).
Problem shapeOf(const GemmRequest& request);
const char* whyShapeIsInvalid(const GemmRequest& request);

Outcome serve(ThreadState& thread, cublasHandle_t handle, const GemmRequest& request);
Outcome serve(ThreadState& thread, cublasHandle_t handle, const GemvRequest& request);

}  // namespace switchblas
