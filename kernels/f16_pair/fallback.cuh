// Takes the sums that the guard refused again, from the operands themselves. An element's own lines
// decide on the arithmetic, so its bits never depend on which others are refused.
#pragma once

#include "kernels/f16_pair/redo_by_split.cuh"
#include "kernels/f16_pair/redo_by_steps.cuh"
#include "kernels/wgmma/epilogue.cuh"

namespace switchblas::f16_pair {

// For a whole consumer.
template <Config kConfig>
__device__ void redoRefused(const Share& share, Refusals<kConfig> refusals, Sums<kConfig>& sums,
                            wgmma::Epilogue<kConfig>& epilogue, const Work& work) {
  wgmma::Chunks<kConfig>& chunks = epilogue.chunks();
  // A warp takes about as long over this many as the consumer takes over its tile.
  constexpr int kMostOneByOne = kConfig.n / (kHasTwoParts<kConfig> ? 4 : 8);
  if constexpr (kHasTwoParts<kConfig>) {
    if (__builtin_expect(chunks.any(refusals.inCrowds.count() > 0), false)) {
      redoBySplit(share, refusals.inCrowds, sums, chunks);
      epilogue.prepareAgain(work);
      // Those that overflowed are left.
#pragma unroll
      for (int i = 0; i < kConfig.n / 2; ++i)
        refusals.all.clear(i, refusals.inCrowds.has(i) && isfinite(sums[i]));
    }
  }
  const int count = __reduce_add_sync(kFullWarp, refusals.all.count());
  if (__builtin_expect(chunks.any(count > kMostOneByOne), false)) {
    redoAsTile(share, refusals.all, sums, chunks);
  } else if (__builtin_expect(count > 0, false)) {
    redoOneByOne<kConfig>(share, refusals.all, sums);
  }
}

}  // namespace switchblas::f16_pair
