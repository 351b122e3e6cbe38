// Between the main loop and the fallback: turns a warp's scaled sums into those of the operands,
// and asks guard.hpp which to refuse. Most warps can tell at a glance that there are none.
#pragma once

#include <climits>

#include "kernels/f16_pair/share.cuh"

namespace switchblas::f16_pair {

template <auto kConfig>
class Unscaler {
 public:
  // Takes the notes on the share's lines.
  __device__ Unscaler(const Share& share, const LineNote* rows, const LineNote* columns)
      : share_(share), columns_(columns) {
    rows_[0] = rows[share.layout.firstRow()];
    rows_[1] = rows[share.layout.firstRow() + 8];
    unsigned marks = rows_[0].marks | rows_[1].marks;
    float lost = 0;
#pragma unroll
    for (int first = 0; first < kConfig.n; first += kWarpSize) {
      const LineNote column = columns_[first + share.layout.lane()];
      marks |= column.marks;
      lost = fmaxf(lost, column.lost);
    }
    marks_ = __reduce_or_sync(kFullWarp, marks);
    mostLost_ = fmaxf(rows_[0].lost, rows_[1].lost) +
                __uint_as_float(__reduce_max_sync(kFullWarp, __float_as_uint(lost)));
  }

  __device__ void addCrossSums(Sums<kConfig>& sums, Sums<kConfig>& crossSums) const {
    // The lo of Inf is NaN, and hi x hi alone has the right answer.
    if (anyIs(LineNote::kNonFinite)) {
#pragma unroll
      for (int i = 0; i < kCount; ++i) crossSums[i] = isfinite(sums[i]) ? crossSums[i] : 0;
    }
#pragma unroll
    for (int i = 0; i < kCount; ++i) sums[i] = fmaf(crossSums[i], 1 / kLoScale, sums[i]);
  }

  // All ways give the same bits.
  __device__ Refusals<kConfig> unscale(Sums<kConfig>& sums) const {
    const bool isUnusual = anyIs(LineNote::kUnusual) || mayHaveFewTerms();
    if (__builtin_expect(isUnusual || !outweighsLosses(sums), false))
      return !isUnusual && areAllFaint() ? unscaleFaint(sums) : unscaleWithCare(sums);
#pragma unroll
    for (int i = 0; i < kCount; ++i) sums[i] = unscaled(sums[i], i);
    return {};
  }

 private:
  static constexpr bool kIsPair = kHasTwoParts<kConfig>;
  static constexpr int kCount = kConfig.n / 2;
  static constexpr int kGroup = kCount <= 64 ? 16 : 8;

  __device__ bool anyIs(uint16_t mark) const { return (marks_ & mark) != 0; }
  __device__ const LineNote& rowOf(int i) const { return rows_[AccumulatorLayout::half(i)]; }
  __device__ const LineNote& columnOf(int i, int across = 0) const {
    return (columns_ + across + share_.layout.firstColumn())[AccumulatorLayout::columnOffset(i)];
  }

  // For usual lines.
  __device__ float unscaled(float value, int i) const {
    return __fmul_rn(value * powerOfTwo(rowOf(i).exponent), powerOfTwo(columnOf(i).exponent));
  }

  __device__ bool areAllFaint() const {
    unsigned marks = rows_[0].marks & rows_[1].marks;
#pragma unroll
    for (int first = 0; first < kConfig.n; first += kWarpSize)
      marks &= columns_[first + share_.layout.lane()].marks;
    return __all_sync(kFullWarp, (marks & LineNote::kFaint) != 0);
  }

  // Between usual, faint lines this is all that is left of a Verdict.
  __device__ Refusals<kConfig> unscaleFaint(Sums<kConfig>& sums) const {
    Mask<kConfig> refused;
#pragma unroll
    for (int i = 0; i < kCount; ++i) {
      sums[i] = unscaled(sums[i], i);
      const float limit = unscaled(rowOf(i).lost + columnOf(i).lost, i);
      refused.set(i, limit > fmaxf(fabsf(sums[i]), kLeastJudged));
    }
    return {refused, kIsPair ? refused : Mask<kConfig>{}};
  }

  __device__ bool mayHaveFewTerms() const {
    if (!kIsPair || !anyIs(LineNote::kSparse)) return false;
    // A line of zeros has no sum to refuse.
    const auto countOf = [](const LineNote& note) {
      return note.nonzeros > 0 ? note.nonzeros : INT_MAX;
    };
    int ofColumns = INT_MAX;
#pragma unroll
    for (int first = 0; first < kConfig.n; first += kWarpSize) {
      ofColumns = min(ofColumns, countOf(columns_[first + share_.layout.lane()]));
    }
    const int64_t ofRows = min(countOf(rows_[0]), countOf(rows_[1]));
    return __any_sync(kFullWarp, ofRows * __reduce_min_sync(kFullWarp, ofColumns) <
                                     int64_t{kFewestTerms} * share_.depths.length());
  }

  __device__ bool outweighsLosses(const Sums<kConfig>& sums) const {
    if (__all_sync(kFullWarp, mostLost_ == 0)) return true;
    float least = mostLost_;
#pragma unroll
    for (const float sum : sums) least = fminf(least, fabsf(sum));
    return __all_sync(kFullWarp, least == mostLost_);
  }

  // The loop stays rolled, so the sums rotate through the places that it works on.
  __device__ Refusals<kConfig> unscaleWithCare(Sums<kConfig>& sums) const {
    Refusals<kConfig> refusals;
#pragma unroll 1
    for (int first = 0; first < kCount; first += kGroup) {
      float group[kGroup];
#pragma unroll
      for (int i = 0; i < kGroup; ++i) group[i] = sums[i];
      const int across = AccumulatorLayout::pairOffset(first);
      if (const uint32_t refused = judgeGroup(group, across); refused != 0) {
        refusals.all.setSeveral(first, refused);
        const auto inCrowds = [&](const Verdict& v) {
          return kIsPair && v.comesInCrowds(share_.depths.length());
        };
        refusals.inCrowds.setSeveral(first, refused & whichOf(group, across, inCrowds));
      }
#pragma unroll
      for (int i = 0; i < kCount; ++i)
        sums[i] = i + kGroup < kCount ? sums[i + kGroup] : group[i % kGroup];
    }
    return refusals;
  }

  // A bit for each sum of a group of which `holds` is true.
  template <class Holds>
  __device__ uint32_t whichOf(const float (&sums)[kGroup], int across, Holds holds) const {
    uint32_t bits = 0;
#pragma unroll
    for (int i = 0; i < kGroup; ++i)
      bits |= (holds(Verdict{rowOf(i), columnOf(i, across), sums[i]}) ? 1U : 0U) << i;
    return bits;
  }

  // Unscales the sums that start `across` columns into the tile. Returns a bit for each refusal.
  __device__ uint32_t judgeGroup(float (&sums)[kGroup], int across) const {
    const auto refusedFor = [&](auto reason) { return whichOf(sums, across, reason); };
    unsigned marks = 0;
#pragma unroll
    for (int i = 0; i < kGroup; ++i) {
      sums[i] = timesPowerOfTwo(sums[i], rowOf(i).exponent + columnOf(i, across).exponent);
      marks |= rowOf(i).marks | columnOf(i, across).marks;
    }
    const auto sees = [marks](uint16_t mark) { return (marks & mark) != 0; };
    if (kIsPair && sees(LineNote::kPeeled)) addPeeledTerms(sums, across);
    uint32_t refused = 0;
    if (mostLost_ > 0) refused = refusedFor([](const Verdict& v) { return v.losesTooMuch(); });
    if (refused != 0) {
      const uint32_t suspects =
          refused & whichOf(sums, across, [](const Verdict& v) { return v.mayHaveCancelled(); });
      if (suspects != 0) refused = weighedByTopTerms(sums, across, suspects);
    }
    if (sees(LineNote::kPeeled | LineNote::kNonFinite)) {
      refused |= refusedFor([](const Verdict& v) { return v.lacksTerm(); });
    }
    if (kIsPair && sees(LineNote::kSparse)) {
      refused |=
          refusedFor([&](const Verdict& v) { return v.hasFewTerms(share_.depths.length()); });
    }
    if (kIsPair && sees(LineNote::kWideIntegers | LineNote::kLongIntegers)) {
      refused |= refusedFor([](const Verdict& v) { return v.mayBeInexact(); });
    }
    return refused;
  }

  // Gives the two factors of a term. Each takes a sector of its own, so none is loaded in vain.
  __device__ auto factorLoader(int across) const {
    return [this, across, rows = share_.rows(), columns = share_.columns()](int i, int k,
                                                                            bool isWanted) {
      return float2{rows.atIf(isWanted, share_.rowOf(i), k),
                    columns.atIf(isWanted, share_.columnOf(i) + across, k)};
    };
  }

  // An element whose lines are both peeled is refused, so one term is enough.
  __device__ void addPeeledTerms(float (&sums)[kGroup], int across) const {
    const auto factorsAt = factorLoader(across);
#pragma unroll
    for (int i = 0; i < kGroup; ++i) {
      const LineNote note = rowOf(i).is(LineNote::kPeeled) ? rowOf(i) : columnOf(i, across);
      const float2 factors = factorsAt(i, note.topAt, note.is(LineNote::kPeeled));
      if (note.is(LineNote::kPeeled)) sums[i] = fmaf(factors.x, factors.y, sums[i]);
    }
  }

  // The sums that lose too much, with `suspects` even beside their top terms. Mends those suspects
  // that have no other term; for two parts such a line was peeled.
  __device__ uint32_t weighedByTopTerms(float (&sums)[kGroup], int across,
                                        uint32_t suspects) const {
    const auto factorsAt = factorLoader(across);
    uint32_t refused = 0;
#pragma unroll
    for (int i = 0; i < kGroup; ++i) {
      Verdict verdict{rowOf(i), columnOf(i, across), sums[i]};
      const bool isSuspect = (suspects >> i & 1) != 0;
      const bool isMended = !kIsPair && (isSuspect & verdict.hasOneTerm());
      const auto termAtTopOf = [&](const LineNote& line) {
        const bool isWanted = isSuspect & (!isMended | (line.nonzeros == 1));
        const float2 factors = factorsAt(i, line.topAt, isWanted);
        return __fmul_rn(factors.x, factors.y);
      };
      const float ofRow = termAtTopOf(verdict.row);
      const float ofColumn = termAtTopOf(verdict.column);
      verdict.topTerm = fmaxf(fabsf(ofRow), fabsf(ofColumn));
      if (isMended) sums[i] = (verdict.row.nonzeros == 1 ? ofRow : ofColumn) + 0.0F;
      refused |= (verdict.losesTooMuch() & !isMended ? 1U : 0U) << i;
    }
    return refused;
  }

  const Share& share_;
  const LineNote* columns_;
  LineNote rows_[2];
  unsigned marks_;  // of all the warp's lines
  float mostLost_;  // by any of this thread's sums
};

}  // namespace switchblas::f16_pair
