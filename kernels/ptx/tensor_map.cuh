// Tensor maps that are made on the device, for addresses that the host does not know.
#pragma once

#include "kernels/ptx/tma.cuh"

namespace switchblas::ptx {

// One matrix of 16-bit elements, in boxes that are one line of the 128-byte swizzle high.
struct MatrixOfHalves {
  const void* address;
  int rows;
  int columns;
  int64_t ld;
  int boxColumns;
};

// Fills a zeroed map in shared memory. It has a batch of one, as loadBox() and storeBox() expect.
__device__ inline void describeMatrix(CUtensorMap& map, const MatrixOfHalves& matrix) {
#define SWITCHBLAS_FIELD(name) "tensormap.replace.tile." name ".shared::cta.b1024"
  asm volatile(
      // clang-format off
      SWITCHBLAS_FIELD("global_address") ".b64 [%0], %1;"
      SWITCHBLAS_FIELD("rank") ".b32 [%0], 2;"  // less one
      SWITCHBLAS_FIELD("box_dim") ".b32 [%0], 0, 64;"
      SWITCHBLAS_FIELD("box_dim") ".b32 [%0], 1, %5;"
      SWITCHBLAS_FIELD("box_dim") ".b32 [%0], 2, 1;"
      SWITCHBLAS_FIELD("global_dim") ".b32 [%0], 0, %2;"
      SWITCHBLAS_FIELD("global_dim") ".b32 [%0], 1, %3;"
      SWITCHBLAS_FIELD("global_dim") ".b32 [%0], 2, 1;"
      SWITCHBLAS_FIELD("global_stride") ".b64 [%0], 0, %4;"
      SWITCHBLAS_FIELD("global_stride") ".b64 [%0], 1, %4;"
      SWITCHBLAS_FIELD("element_stride") ".b32 [%0], 0, 1;"
      SWITCHBLAS_FIELD("element_stride") ".b32 [%0], 1, 1;"
      SWITCHBLAS_FIELD("element_stride") ".b32 [%0], 2, 1;"
      SWITCHBLAS_FIELD("elemtype") ".b32 [%0], 1;"  // u16
      SWITCHBLAS_FIELD("interleave_layout") ".b32 [%0], 0;"
      SWITCHBLAS_FIELD("swizzle_mode") ".b32 [%0], 3;"  // 128 bytes
      SWITCHBLAS_FIELD("fill_mode") ".b32 [%0], 0;"  // zeros
      // clang-format on
      ::"r"(sharedAddress(&map)),
      "l"(matrix.address), "r"(matrix.rows), "r"(matrix.columns), "l"(2 * matrix.ld),
      "r"(matrix.boxColumns)
      : "memory");
#undef SWITCHBLAS_FIELD
}

// Copies a map from shared to global memory, for acquireTensorMaps(). A whole warp calls this.
__device__ inline void publishTensorMap(CUtensorMap& target, const CUtensorMap& map) {
  asm volatile(
      "tensormap.cp_fenceproxy.global.shared::cta.tensormap::generic.release.gpu.sync.aligned"
      " [%0], [%1], 128;" ::"l"(__cvta_generic_to_global(&target)),
      "r"(sharedAddress(&map))
      : "memory");
}

__device__ inline void dropCachedTensorMap(const CUtensorMap& map) {
  asm volatile("fence.proxy.tensormap::generic.acquire.gpu [%0], 128;" ::"l"(&map) : "memory");
}

// Before a block uses published maps: TMA may still hold older ones from the same addresses. The
// empty group makes the thread wait until those are gone.
template <class... Maps>
__device__ void acquireTensorMaps(const Maps&... maps) {
  (dropCachedTensorMap(maps), ...);
  commitStores();
  awaitStoreReads();
}

}  // namespace switchblas::ptx
