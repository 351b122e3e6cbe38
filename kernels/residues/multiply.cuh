// Multiplies every plane of a panel in one persistent launch, with the producer, ring and main loop
// of an INT8 wgmma kernel. The schedule's batches are the slabs. Sums leave as they lie in the
// registers: whole for a bounding plane, and else reduced to a byte.
#pragma once

#include "kernels/residues/line_reader.cuh"
#include "kernels/wgmma/kernel.cuh"

namespace switchblas::residues {

constexpr wgmma::Config kProduct{.input = DataType::i8, .m = 128, .n = 256, .cluster = {2, 1}};
static_assert(kProduct.k() == kStepDepth && kProduct.n == kTileSide &&
              kProduct.m * kProduct.cluster.m == kTileSide);

struct ProductWork {
  Schedule ofCount[kCounts];
  int tileCounter = tma::kNoCounter;
};

struct PlaneLoader {
  static constexpr tma::StageLayout kStage = kProduct.stage();
  using Walk = tma::WorkWalk<kStage>;

  const ResidueStep& step;

  template <class FillNext>
  __device__ void load(const Work& work, FillNext fillNext) const {
    constexpr int kBytesOfA = kStage.a().bytes();
    constexpr int kShareOfB = kStage.b().bytes() / kStage.cluster.m;
    const Panel& panel = step.panel;
    const int share = Walk::rankDown() * kShareOfB;
    const char* a =
        step.scratch + panel.lineAt(panel.sides[0], work.batch, 0, work.row + Walk::rowInCluster());
    const char* b = step.scratch + panel.lineAt(panel.sides[1], work.batch, 0, work.column) + share;
#pragma unroll 1
    for (int left = work.steps; left > 0; --left) {
      fillNext([&](uint32_t stage, ptx::Barrier& full) {
        // The share that the other block multicasts counts here too.
        full.arriveExpecting(kStage.bytes());
        ptx::loadBytes(stage, a, kBytesOfA, full);
        ptx::multicastBytes(stage + kBytesOfA + share, b, kShareOfB, full,
                            {tma::sharersOfB<kStage>()});
      });
      a += int64_t{panel.sides[0].padded()} * kStepDepth;
      b += int64_t{panel.sides[1].padded()} * kStepDepth;
    }
  }
};

constexpr int kPatchesOfWarp = kTileSide / kPatchColumns;
using PlaneSums = int32_t[kPatchesOfWarp * kQuad];

// Stores `finish(patch, what earlier k has left)` for each of a warp's patches. Loads go ahead in
// groups, since the compiler cannot move them past the stores.
template <class Quad, class Finish>
__device__ void updateQuads(Quad* target, int64_t stride, bool adds, Finish finish) {
  constexpr int kGroup = sizeof(Quad) > 4 ? 8 : kPatchesOfWarp;
#pragma unroll
  for (int first = 0; first < kPatchesOfWarp; first += kGroup) {
    Quad earlier[kGroup] = {};
    if (adds) {
      const Quad* source = target;
#pragma unroll
      for (int i = 0; i < kGroup; ++i, source = ptx::opaque(source + stride)) {
        __builtin_assume(__isGlobal(source));
        earlier[i] = *source;
      }
    }
#pragma unroll
    for (int i = 0; i < kGroup; ++i, target = ptx::opaque(target + stride)) {
      __builtin_assume(__isGlobal(target));
      *target = finish(first + i, earlier[i]);
    }
  }
}

template <int kParts>
__device__ void storeSums(const ResidueStep& step, int moduli, int slab, int row, int column,
                          const PlaneSums& sums) {
  const Panel& panel = step.panel;
  const PatchGrid patches = panel.patches();
  const int64_t stride = int64_t{patches.down} * kPatchQuads;
  const bool adds = panel.firstK > 0;
  const auto quadOf = [&](int matrix) {
    return patches.at(matrix, row, column) * kPatchQuads + threadIdx.x % kWarpSize;
  };
  const int ofResidues = slab - panel.slabOf(kParts, 0);
  if (ofResidues < 0) {
    updateQuads(step.at<int4>(step.offsets.bounds) + quadOf(slab), stride, adds,
                [&](int patch, int4 earlier) {
                  const int32_t* const quad = sums + ptrdiff_t{patch} * kQuad;
                  return int4{earlier.x + quad[0], earlier.y + quad[1], earlier.z + quad[2],
                              earlier.w + quad[3]};
                });
    return;
  }
  const int index = ofResidues / panel.slabOf(kParts, 0);
  const Modulus modulus = systemOf<kParts>().moduli[index];
  const ByteWeights<1> inverse = basisFor<kParts>(moduli).inverses[index];
  uint32_t* const target = step.at<uint32_t>(step.offsets.products) + quadOf(ofResidues);
  const auto finish = [&](int patch, uint32_t earlier) {
    const auto at = [&](int i) {
      return coefficientOf(sums[patch * kQuad + i], earlier >> 8 * i & 255, inverse, modulus);
    };
    return wordOf(at(0), at(1), at(2), at(3));
  };
  // Twice, so that the usual call does not take zeros apart.
  if (adds) {
    updateQuads(target, stride, true, finish);
  } else {
    updateQuads(target, stride, false, finish);
  }
}

template <int kParts>
__device__ __forceinline__ void multiplyPlanes(const ResidueStep& step, const ProductWork& given) {
  constexpr int kProducerRegisters = 40;
  constexpr int kConsumerRegisters = 232;
  constexpr int kConsumerWarps = kProduct.consumers * wgmma::kGroupWarps;
  auto& shared = ptx::dynamicShared<wgmma::Shared<kProduct>>();
  // The shuffles tell the compiler that a warp's threads agree.
  const int warp = __shfl_sync(kFullWarp, static_cast<int>(threadIdx.x / kWarpSize), 0);
  const int role = warp - kConsumerWarps;
  const bool isDealt = given.tileCounter != tma::kNoCounter;
  if (isDealt && role == tma::kDealerWarp && ptx::electOne()) {
    shared.deck.init(kConsumerWarps * kWarpSize + 1);
  }
  wgmma::initRings(shared);
  ptx::awaitPriorKernels<false>();
  const int moduli = __shfl_sync(kFullWarp, step.verdict().moduli, 0);
  if (moduli == 0) return;
  const tma::WorkSource items{given.ofCount[moduli - fewestModuli(kParts)], shared.deck, isDealt};

  if (role >= 0) {
    ptx::shrinkRegisters<kProducerRegisters>();
    if (role == tma::kProducerWarp) {
      if (ptx::electOne()) {
        tma::produce<kProduct.stage()>(PlaneLoader{step}, items, PlaneLoader::Walk{items}.work(),
                                       shared.loads, shared.tiles);
      }
    } else if (isDealt && role == tma::kDealerWarp && PlaneLoader::Walk::leadsCluster() &&
               ptx::electOne()) {
      tma::deal<kProduct.cluster.size()>(items.schedule, tma::tileCounters[given.tileCounter],
                                         shared.deck);
    }
  } else {
    ptx::growRegisters<kConsumerRegisters>();
    wgmma::StageReader<kProduct> reader(shared, warp / wgmma::kGroupWarps);
    for (PlaneLoader::Walk walk{items}; walk.more(); walk.next()) {
      const int steps = step.panel.steps();
      __builtin_assume(steps > 0);
      const Work work = walk.work();
      wgmma::Accumulators<kProduct> sums;
      reader.markUniform();
      wgmma::plainLoop(reader, sums, steps, [] {});
      storeSums<kParts>(step, moduli, work.batch,
                        work.row + walk.rowInCluster() + warp * kPatchRows, work.column, sums[0]);
    }
  }
}

}  // namespace switchblas::residues
