// The copies of cuBLAS and cuBLASLt in the process. There is mostly one of each, but two libraries
// may bring versions 12 and 13. The loader would keep their calls apart by symbol version. Our
// names have none and catch both, so each call must find its way back to its own copy.
#pragma once

#include <cublas_v2.h>

#include <cstddef>
#include <cstdint>

namespace switchblas {

// The usual copy is the first in the process, found at first use. Others are numbered from 1.
enum class CublasCopy : uint8_t { usual };
constexpr size_t kMaxCopies = 8;

// Null if the library is absent, or has no such function.
void* findRealFunction(const char* name, CublasCopy copy = CublasCopy::usual);

// The copy with `function` that the code at a return address was linked against. The usual one, if
// it was linked against none.
CublasCopy copyCalledFrom(void* address, const char* function);

void noteMaker(cublasHandle_t handle, CublasCopy copy);
CublasCopy makerOf(cublasHandle_t handle);

// Whether a return address lies in cuBLAS, which builds some of its routines on cublasLtMatmul.
bool isInsideCublas(void* address);

}  // namespace switchblas
