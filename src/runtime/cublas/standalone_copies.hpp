// cublas{Set,Get}{Vector,Matrix}[Async] for a process that has no cuBLAS. The pointers give the
// direction, so one function stands for Set and Get. `Size` is int, or int64_t for the _64 twins.
#pragma once

#include <cublas_v2.h>

#include <cstdint>
#include <optional>

namespace switchblas::standalone {

// Of a column-major matrix. Without a stream, the copy is synchronous.
cublasStatus_t copy(int64_t rows, int64_t columns, int64_t elementBytes, const void* source,
                    int64_t sourceLd, void* target, int64_t targetLd,
                    std::optional<cudaStream_t> stream = std::nullopt);

// `Stream` is cudaStream_t for the Async forms, and otherwise empty.
template <class Size, class... Stream>
struct Copy {
  static cublasStatus_t matrix(Size rows, Size columns, Size elementBytes, const void* source,
                               Size sourceLd, void* target, Size targetLd, Stream... stream) {
    return copy(rows, columns, elementBytes, source, sourceLd, target, targetLd, stream...);
  }

  // A strided vector is a row of a matrix.
  static cublasStatus_t vector(Size count, Size elementBytes, const void* source, Size sourceStep,
                               void* target, Size targetStep, Stream... stream) {
    return copy(1, count, elementBytes, source, sourceStep, target, targetStep, stream...);
  }
};

template <class Size>
using CopyAsync = Copy<Size, cudaStream_t>;

}  // namespace switchblas::standalone
