// Small scratch that stays with a handle and a stream from call to call, as cuBLAS's own workspace
// does. Taking it from the pool and giving it back costs the host as much as a launch, and threads
// queue up for the driver's lock.
#pragma once

#include <cublas_v2.h>

#include <cstdint>
#include <vector>

namespace switchblas {

constexpr int64_t kLargestKeptBuffer = int64_t{16} << 20;

// Null if `bytes` is more than that, if all buffers are others', if another thread has this one, or
// if the pool is dry.
void* borrowKeptBuffer(int64_t bytes, cublasHandle_t handle, cudaStream_t stream,
                       cudaMemPool_t pool);
void returnKeptBuffer(const void* data);

// Their streams may be gone, so the caller frees them once the device has been waited for.
std::vector<void*> takeKeptBuffersOf(cublasHandle_t handle);

}  // namespace switchblas
