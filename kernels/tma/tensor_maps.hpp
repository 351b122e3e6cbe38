// The host's last step before a kernel that loads by TMA: describes A, B and D to it, and launches.
#pragma once

#include <cuda.h>

#include "kernels/parts/launch.hpp"
#include "kernels/ptx/cache_policy.hpp"
#include "kernels/tma/stage_layout.hpp"
#include "kernels/tma/tile_counters.hpp"

namespace switchblas::tma {

// Set where C comes through the ring, by D's map. The consumers then apply both scalars, and the
// kernel's GemmArgs have alpha = 1 and beta = 0.
struct LoadedC {
  float alpha = 0;
  float beta = 0;

  constexpr bool isUsed() const { return beta != 0; }
};

// Which of its loops a consumer runs; see wgmma/shortcut.hpp.
enum class Shortcut : uint8_t { none, adding, partial, inCluster, plain };

struct TensorMaps {
  CUtensorMap a;
  CUtensorMap b;
  CUtensorMap d;      // with Shortcut::partial, of the partial sums, with a batch for each slot
  bool hasD = false;  // D is aligned for TMA
  Shortcut shortcut = Shortcut::none;
  LoadedC loadedC;
  int tileCounter = kNoCounter;
  ptx::CachePolicy policyOfA = ptx::CachePolicy::normal;
  ptx::CachePolicy policyOfB = ptx::CachePolicy::normal;

  constexpr bool isDealt() const { return tileCounter != kNoCounter; }
};

// The kernel's second parameter, after GemmArgs. The last box of a k-major operand may have fewer
// lines than the others, and then has a map of its own.
struct MapsWithEdges : TensorMaps {
  CUtensorMap edgeOfA;
  CUtensorMap edgeOfB;
  bool hasEdgeOfA = false;
  bool hasEdgeOfB = false;
};

// What the launch must know of a family's Config.
struct Pipeline {
  StageLayout stage;
  int storeBoxColumns = 0;  // D is stored in boxes of one swizzled line by these; 0 if it never is
  bool dealsTiles = false;  // has a warp to spare for tile_dealer.cuh
  Shortcut shortcut = Shortcut::none;
};

// Whether the host knows that a kernel will not see it as 0, to which a tiny one may round.
bool isKnownFactor(const Scalar& scalar);

// Whether C comes through the ring, given that D has a map.
bool mayLoadC(const GemmArgs& args);

cudaError_t launchWithMaps(const Pipeline& pipeline, const Kernel& kernel, const KernelSpec& spec,
                           const Launch& launch);

}  // namespace switchblas::tma
