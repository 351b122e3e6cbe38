#include "runtime/cublas/standalone_copies.hpp"

#include <cuda_runtime_api.h>

#include <algorithm>
#include <climits>

namespace switchblas::standalone {
namespace {

constexpr size_t kMaxPitch = INT_MAX;  // of cudaMemcpy2D

cudaError_t copyColumns(char* target, size_t targetPitch, const char* source, size_t sourcePitch,
                        size_t bytes, size_t columns, std::optional<cudaStream_t> stream) {
  constexpr cudaMemcpyKind kKind = cudaMemcpyDefault;
  if (targetPitch == bytes && sourcePitch == bytes) {
    bytes *= columns;
    columns = 1;
  }
  if (columns > 1 && std::max(targetPitch, sourcePitch) <= kMaxPitch) {
    return stream ? cudaMemcpy2DAsync(target, targetPitch, source, sourcePitch, bytes, columns,
                                      kKind, *stream)
                  : cudaMemcpy2D(target, targetPitch, source, sourcePitch, bytes, columns, kKind);
  }
  cudaError_t error = cudaSuccess;
  for (size_t column = 0; column < columns && error == cudaSuccess; ++column) {
    char* const to = target + column * targetPitch;
    const char* const from = source + column * sourcePitch;
    error = stream ? cudaMemcpyAsync(to, from, bytes, kKind, *stream)
                   : cudaMemcpy(to, from, bytes, kKind);
  }
  return error;
}

}  // namespace

cublasStatus_t copy(int64_t rows, int64_t columns, int64_t elementBytes, const void* source,
                    int64_t sourceLd, void* target, int64_t targetLd,
                    std::optional<cudaStream_t> stream) {
  const int64_t leastLd = std::min(sourceLd, targetLd);
  if (rows < 0 || columns < 0 || elementBytes <= 0 || leastLd <= 0) {
    return CUBLAS_STATUS_INVALID_VALUE;
  }
  if (rows == 0 || columns == 0) return CUBLAS_STATUS_SUCCESS;
  if (columns > 1 && leastLd < rows) return CUBLAS_STATUS_INVALID_VALUE;

  const auto bytesOf = [&](size_t elements) { return elements * elementBytes; };
  if (copyColumns(static_cast<char*>(target), bytesOf(targetLd), static_cast<const char*>(source),
                  bytesOf(sourceLd), bytesOf(rows), columns, stream) == cudaSuccess) {
    return CUBLAS_STATUS_SUCCESS;
  }
  cudaGetLastError();  // or the next launch would be blamed too
  return CUBLAS_STATUS_MAPPING_ERROR;
}

}  // namespace switchblas::standalone
