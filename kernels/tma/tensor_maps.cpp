#include "kernels/tma/tensor_maps.hpp"

#include <cudaTypedefs.h>

#include <array>
#include <cstring>
#include <optional>
#include <tuple>

#include "core/per_thread.hpp"

namespace switchblas::tma {
namespace {

// All that a tensor map is made from. Boxes are one swizzled line wide.
struct MapKey {
  const char* address = nullptr;
  std::array<cuuint64_t, 3> extents{};
  std::array<cuuint64_t, 2> strideBytes{};
  std::array<cuuint32_t, 3> box{};
  CUtensorMapDataType type = CU_TENSOR_MAP_DATA_TYPE_UINT8;

  // As one block, where the default would call memcmp for each array.
  bool operator==(const MapKey& other) const {
    static_assert(std::has_unique_object_representations_v<MapKey>);
    return std::memcmp(this, &other, sizeof other) == 0;
  }
};

struct CachedMap {
  CUtensorMap map;
  MapKey key;
};

CUtensorMapDataType mapTypeOf(DataType type, Arithmetic arithmetic) {
  // With this type TMA rounds to TF32 as it loads; tensor cores alone would truncate.
  if (arithmetic == Arithmetic::tf32) return CU_TENSOR_MAP_DATA_TYPE_TFLOAT32;
  if (sizeOf(type) == 1) return CU_TENSOR_MAP_DATA_TYPE_UINT8;
  if (sizeOf(type) == 8) return CU_TENSOR_MAP_DATA_TYPE_UINT64;
  return sizeOf(type) == 2 ? CU_TENSOR_MAP_DATA_TYPE_UINT16 : CU_TENSOR_MAP_DATA_TYPE_UINT32;
}

MapKey keyOf(const Matrix& matrix, Extent stored, int64_t batch, DataType type, int boxLines,
             Arithmetic arithmetic = Arithmetic::tensor) {
  const int size = sizeOf(type);
  if (matrix.batchStride == 0) batch = 1;
  // A stride that is never stepped over may be unaligned, but TMA still checks it.
  const auto stride = [size](int64_t count, int64_t elements) {
    return static_cast<cuuint64_t>(count > 1 ? elements * size : kFullAlignment);
  };
  return {.address = static_cast<const char*>(matrix.data) + matrix.offset * size,
          .extents = {static_cast<cuuint64_t>(stored.rows), static_cast<cuuint64_t>(stored.columns),
                      static_cast<cuuint64_t>(batch)},
          .strideBytes = {stride(stored.columns, matrix.ld), stride(batch, matrix.batchStride)},
          .box = {static_cast<cuuint32_t>(kLineBytes / size), static_cast<cuuint32_t>(boxLines), 1},
          .type = mapTypeOf(type, arithmetic)};
}

bool encode(const MapKey& key, CUtensorMap& map) {
  static const auto encodeTiled = [] {
    void* function = nullptr;
    cudaGetDriverEntryPointByVersion("cuTensorMapEncodeTiled", &function, 12000, cudaEnableDefault);
    return reinterpret_cast<PFN_cuTensorMapEncodeTiled_v12000>(function);
  }();
  constexpr std::array<cuuint32_t, 3> kEveryElement{1, 1, 1};
  return encodeTiled != nullptr &&
         encodeTiled(&map, key.type, 3, const_cast<char*>(key.address), key.extents.data(),
                     key.strideBytes.data(), key.box.data(), kEveryElement.data(),
                     CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B,
                     CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                     CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE) == CUDA_SUCCESS;
}

// Programs reuse their buffers, so each thread keeps the maps that it made last.
bool findMap(const MapKey& key, CUtensorMap& map) {
  constexpr int kIndexBits = 8;
  auto& cache = perThread<std::array<CachedMap, 1 << kIndexBits>>();
  const uint64_t hash =
      (reinterpret_cast<uintptr_t>(key.address) + key.extents[1] + key.box[1]) * 0x9E3779B97F4A7C15;
  CachedMap& entry = cache[hash >> (64 - kIndexBits)];
  if (entry.key == key) {
    map = entry.map;
    return true;
  }
  if (!encode(key, map)) return false;
  entry = {map, key};
  return true;
}

bool findStoreMap(const Pipeline& pipeline, const GemmArgs& args, CUtensorMap& map) {
  const Problem& problem = args.problem;
  const int boxColumns = pipeline.storeBoxColumns;
  if (pipeline.shortcut == Shortcut::partial) {
    const Schedule& schedule = args.schedule;
    const Extent slot{schedule.slotRows, schedule.slotColumns};
    const Matrix slots{
        .data = args.partials, .ld = slot.rows, .batchStride = slot.rows * slot.columns};
    return findMap(keyOf(slots, slot, schedule.workCount, DataType::f32, boxColumns), map);
  }
  return problem.alignC == kFullAlignment && !problem.pointerArrays &&
         findMap(
             keyOf(args.operands.d, storedC(problem), problem.batch, problem.output, boxColumns),
             map);
}

// The Deck needs items that are longer than the ring. A shorter one would also wait for its draw.
bool isWorthDealing(const Schedule& schedule, const KernelSpec& spec, const Grid& grid) {
  return schedule.workCount > static_cast<int>(grid.blocks.x) / spec.cluster.size() &&
         schedule.slices.divide(schedule.steps) > spec.stages;
}

// An operand that is too large to stay in L2, and whose readers all run at once, would only push
// out what is needed again: the other operand, D, and the data and code of the program's next
// kernels.
ptx::CachePolicy policyFor(int64_t lines, bool isReadAtOnce, const Launch& launch) {
  const Problem& problem = launch.args.problem;
  const int64_t fitting = launch.device.l2Bytes * 5 / 6 / sizeOf(problem.input);
  // In a triangle, A and B are most often one matrix.
  if (launch.args.schedule.fold.isUsed()) return ptx::CachePolicy::normal;
  return isReadAtOnce && lines * problem.k > fitting ? ptx::CachePolicy::evictFirst
                                                     : ptx::CachePolicy::normal;
}

}  // namespace

bool isKnownFactor(const Scalar& scalar) {
  return scalar.onDevice == nullptr && static_cast<float>(scalar.value) != 0;
}

bool mayLoadC(const GemmArgs& args) {
  const Problem& problem = args.problem;
  const auto& [c, d, alpha, beta] =
      std::tie(args.operands.c, args.operands.d, args.operands.alpha, args.operands.beta);
  return isKnownFactor(beta) && isKnownFactor(alpha) && sizeOf(problem.input) == 2 &&
         problem.output == problem.input && args.schedule.reduction == Reduction::none &&
         c.data == d.data && c.offset == d.offset && c.ld == d.ld && c.batchStride == d.batchStride;
}

cudaError_t launchWithMaps(const Pipeline& pipeline, const Kernel& kernel, const KernelSpec& spec,
                           const Launch& launch) {
  const auto& [stage, storeBoxColumns, dealsTiles, shortcut] = pipeline;
  const Problem& problem = launch.args.problem;
  const Operands& operands = launch.args.operands;
  const auto mapOperand = [&](const Matrix& matrix, Extent stored, OperandTile tile,
                              CUtensorMap& map, CUtensorMap& edge, bool& hasEdge) {
    const auto inBoxesOf = [&](int lines) {
      return keyOf(matrix, stored, problem.batch, problem.input, lines, spec.arithmetic);
    };
    const auto lastLines = static_cast<int>(stored.columns % tile.boxLines());
    hasEdge = tile.kMajor && lastLines > 0 && !stage.zeroesOutside;
    return findMap(inBoxesOf(tile.boxLines()), map) &&
           (!hasEdge || findMap(inBoxesOf(lastLines), edge));
  };
  MapsWithEdges maps{};
  const bool canLoad =
      isPacked(spec.arithmetic) ||
      (mapOperand(operands.a, storedA(problem), stage.a(), maps.a, maps.edgeOfA, maps.hasEdgeOfA) &&
       mapOperand(operands.b, storedB(problem), stage.b(), maps.b, maps.edgeOfB, maps.hasEdgeOfB));
  if (!canLoad) return cudaErrorInvalidValue;
  maps.hasD = storeBoxColumns > 0 && findStoreMap(pipeline, launch.args, maps.d);
  if (maps.hasD || storeBoxColumns == 0) maps.shortcut = shortcut;
  std::array<void*, 2> parameters{const_cast<GemmArgs*>(&launch.args), &maps};
  std::optional<GemmArgs> withoutScalars;
  if (maps.hasD && mayLoadC(launch.args)) {
    maps.loadedC = {static_cast<float>(operands.alpha.value),
                    static_cast<float>(operands.beta.value)};
    parameters[0] = &withoutScalars.emplace(launch.args);
    withoutScalars->operands.alpha = {1};
    withoutScalars->operands.beta = {0};
  }
  const Schedule& schedule = launch.args.schedule;
  const Grid grid = gridOfSchedule(spec, launch);
  if (dealsTiles && isWorthDealing(schedule, spec, grid)) {
    maps.tileCounter = counterFor(launch.stream);
  }
  const int band = schedule.bandWidth.value();
  const int64_t itemsOfBand = int64_t{schedule.tilesPerBand.value()} * schedule.slices.value();
  maps.policyOfA = policyFor(problem.m, problem.n <= int64_t{band} * schedule.tileColumns, launch);
  maps.policyOfB = policyFor(problem.n, itemsOfBand * spec.cluster.size() <= grid.blocks.x, launch);
  return launchKernel(kernel, grid, parameters.data(), launch);
}

}  // namespace switchblas::tma
