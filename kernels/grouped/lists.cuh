// The first launch of a grouped call. This set-up kernel reads the addresses that only the device
// knows, and leaves tensor maps and a list of tiles in scratch memory for kernel.cuh.
#pragma once

#include "core/group_table.hpp"
#include "kernels/parts/element.cuh"
#include "kernels/ptx/tensor_map.cuh"
#include "kernels/tma/tensor_maps.hpp"
#include "kernels/wgmma/config.hpp"

namespace switchblas::grouped {

// The two blocks of a cluster take the halves of a tile, and share B.
constexpr wgmma::Config configOf(DataType input, Layout layout) {
  return {.input = input,
          .layout = layout,
          .m = kTileRows / 2,
          .n = kMaxWidth,
          .cluster = {2, 1},
          .grouped = true};
}

// A strip is a product of its own, so TMA clips loads and stores to its columns.
struct Strip {
  tma::TensorMaps maps;
  Product product;
};

struct alignas(16) ListedTile {
  int strip = 0;
  int row = 0;
  int width = 0;  // of its instructions
  int steps = 0;  // 0 if k is 0 or TMA cannot read A or B
};

struct Lists {
  Strip* strips;
  ListedTile* tiles;
  int tileCount;
  DataType output;
};

__device__ inline Product productOfStrip(const GroupTable& table, const StripPlace& place,
                                         DataType output) {
  Product product = table.entries[place.entry].product;
  const auto at = [&](const void* array, int64_t bytes) {
    return static_cast<const char* const*>(array)[place.matrix] + bytes * place.column;
  };
  if (product.k > 0) {
    product.a = at(product.a, 0);
    product.b = at(product.b, 2 * int64_t{transposesB(table.layout) ? 1 : product.ldb});
  }
  product.c = at(product.c, int64_t{product.ldc} * sizeOf(output));
  product.n = place.columns;
  return product;
}

// A, B and D, as the grouped kernel's boxes cut them.
template <Layout kLayout>
__device__ void describeOperands(CUtensorMap (&maps)[3], const Product& p, int width) {
  constexpr wgmma::Config kConfig = configOf(DataType::bf16, kLayout);
  constexpr tma::OperandTile kA = kConfig.a();
  constexpr tma::OperandTile kB = kConfig.b();
  constexpr int kColumnsOfD = kConfig.storeBoxColumns(2);
  const Problem sizes{.m = p.m, .n = p.n, .k = p.k, .layout = kLayout};
  const auto describe = [](CUtensorMap& map, const void* data, Extent stored, int ld, int box) {
    ptx::describeMatrix(
        map, {data, static_cast<int>(stored.rows), static_cast<int>(stored.columns), ld, box});
  };
  describe(maps[0], p.a, storedA(sizes), p.lda, kA.boxLines());
  describe(maps[1], p.b, storedB(sizes), p.ldb, kB.kMajor ? width / kB.sharers : kB.boxLines());
  describe(maps[2], p.c, storedC(sizes), p.ldc, kColumnsOfD);
}

// One warp for each strip. A map of an unaligned matrix is never used.
template <Layout kLayout>
__global__ void __launch_bounds__(kWarpSize)
    setUp(const __grid_constant__ GroupTable table, const Lists lists) {
  constexpr int kStepDepth = configOf(DataType::bf16, kLayout).k();
  __shared__ __align__(128) CUtensorMap maps[3];
  const int lane = static_cast<int>(threadIdx.x);
  for (CUtensorMap& map : maps) reinterpret_cast<uint32_t*>(&map)[lane] = 0;
  const StripPlace place = table.placeOf(static_cast<int>(blockIdx.x));
  const int width = roundUp(place.columns, widthGrainOf(kLayout));
  ptx::awaitPriorKernels();

  const Product p = productOfStrip(table, place, lists.output);
  const auto suitsTma = [](const void* data, int ld) {
    return isAligned(static_cast<const uint16_t*>(data), ld, kFullAlignment);
  };
  Strip& strip = lists.strips[blockIdx.x];
  // Every lane has zeroed its words of the maps before lane 0 fills them in.
  __syncwarp();
  if (lane == 0) {
    describeOperands<kLayout>(maps, p, width);
    strip.maps.hasD = sizeOf(lists.output) == 2 && suitsTma(p.c, p.ldc);
    strip.product = p;
  }
  // And they are filled in before the warp copies them out.
  __syncwarp();
  ptx::publishTensorMap(strip.maps.a, maps[0]);
  ptx::publishTensorMap(strip.maps.b, maps[1]);
  ptx::publishTensorMap(strip.maps.d, maps[2]);

  const int steps = suitsTma(p.a, p.lda) && suitsTma(p.b, p.ldb) ? ceilDiv(p.k, kStepDepth) : 0;
  for (int down = lane; down < ceilDiv(p.m, kTileRows); down += kWarpSize) {
    lists.tiles[place.firstTile + down * place.tileStride] = {static_cast<int>(blockIdx.x),
                                                              down * kTileRows, width, steps};
  }
}

}  // namespace switchblas::grouped
