// Included last by each family.cu. Instantiates one shard's share of a family's configurations.
#pragma once

#include <utility>

#include "kernels/parts/launch.hpp"

namespace switchblas {

// Carries a Config into a kernel: nvcc cannot name a struct value in a kernel's host stub.
template <auto kValue>
struct Fixed {
  static constexpr auto value = kValue;
};

// Calls `add(Fixed<config>{})` for a run of neighbouring configurations, so that a
// program that keeps to one type loads few shards.
template <const auto& kConfigs, class Add>
void forEachInShard(Add add) {
  constexpr size_t kFirst = kConfigs.size() * SWITCHBLAS_SHARD / SWITCHBLAS_SHARD_COUNT;
  constexpr size_t kEnd = kConfigs.size() * (SWITCHBLAS_SHARD + 1) / SWITCHBLAS_SHARD_COUNT;
  [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
    (add(Fixed<kConfigs[kFirst + kIndex]>{}), ...);
  }
  (std::make_index_sequence<kEnd - kFirst>{});
}

}  // namespace switchblas
