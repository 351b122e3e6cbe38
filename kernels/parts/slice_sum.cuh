// The end of split-K, for the reduce pass and for a cluster: adds up the slices in their order,
// from wherever they lie. Such memory is far away, so each thread keeps eight loads in flight
// however many slices there are.
#pragma once

#include "kernels/parts/element.cuh"

namespace switchblas {

// Accumulators move in packs of 16 bytes.
template <class Acc>
constexpr int kAccumulatorsPerPack = 16 / sizeof(Acc);

// The packs that one thread takes.
struct PackRange {
  unsigned first;
  unsigned end;
  unsigned stride;
};

// Unless kLoops, there are at most kSlices slices.
template <int kPacks, int kSlices, bool kLoops = kPacks == 1, class Load, class Use>
__device__ void addSlicesInGroups(PackRange range, int slices, Load load, Use use) {
  using AccPack = decltype(load(0, 0));
#pragma unroll 1
  for (unsigned first = range.first; first < range.end; first += kPacks * range.stride) {
    AccPack totals[kPacks] = {};
    int slice = 0;
#pragma unroll 1
    do {
      AccPack loaded[kPacks * kSlices] = {};
#pragma unroll
      for (int i = 0; i < kPacks * kSlices; ++i) {
        const unsigned pack = first + i / kSlices * range.stride;
        if (pack < range.end && slice + i % kSlices < slices) {
          loaded[i] = load(pack, slice + i % kSlices);
        }
      }
#pragma unroll
      for (int i = 0; i < kPacks * kSlices; ++i) totals[i / kSlices] += loaded[i];
      slice += kSlices;
    } while (kLoops && slice < slices);
#pragma unroll
    for (int i = 0; i < kPacks; ++i) {
      if (first + i * range.stride < range.end) use(first + i * range.stride, totals[i]);
    }
  }
}

// Calls `use(pack, total)` with the sum of `load(pack, slice)` over all slices.
template <class Load, class Use>
__device__ void addSlices(PackRange range, int slices, Load load, Use use) {
  if (slices <= 2) {
    addSlicesInGroups<4, 2>(range, slices, load, use);
  } else if (slices <= 4) {
    addSlicesInGroups<2, 4>(range, slices, load, use);
  } else {
    addSlicesInGroups<1, 8>(range, slices, load, use);
  }
}

}  // namespace switchblas
