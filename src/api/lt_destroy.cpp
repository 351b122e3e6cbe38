// Where cublasLtDestroy arrives. A program that uses cuBLASLt alone gets its memory back here.
#include <cublasLt.h>
#include <switchblas/switchblas.h>

#include "api/entry.hpp"
#include "runtime/memory/scratch.hpp"

using namespace switchblas;

extern "C" SWITCHBLAS_API cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle) {
  static const auto real = SWITCHBLAS_REAL(cublasLtDestroy);
  const CublasCopy copy = copyCalledFrom(__builtin_return_address(0), __func__);
  return withoutExceptions([&] {
    const cublasStatus_t status = real.in(copy)(handle);
    releaseIdleScratch();
    return status;
  });
}
