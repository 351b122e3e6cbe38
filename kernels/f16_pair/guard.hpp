// What the pass before the kernel learns of each line, and which elements of the result the kernel
// then refuses to take from f16 parts. A verdict follows from the element's own row and column
// alone, and is the same when they change places. Plain C++, so that it also runs on the CPU.
//
// With a split k, each slice of a line counts as a line.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "core/packed_operand.hpp"

namespace switchblas::f16_pair {

constexpr int kTopExponent = 14;  // of a line's largest value, once it is scaled
constexpr float kLoScale = 0x1p11F;
// With fewer terms, an element shows the error of the parts more than SGEMM shows its own.
constexpr int kFewestTerms = 8;
constexpr int64_t kLongestLine = 1 << 22;  // so that its losses add up in 32 bits

// For an exponent from -126 to 127.
constexpr float powerOfTwo(int exponent) { return std::bit_cast<float>((exponent + 127) << 23); }

constexpr float magnitudeOf(float x) { return __builtin_fabsf(x); }

// Of any sum of products of parts. It rounds once, as one exact factor would.
constexpr float timesPowerOfTwo(float x, int exponent) {
  const int last = std::clamp(exponent, -126, 127);
  return x * powerOfTwo(std::max(exponent - last, -126)) * powerOfTwo(last);
}

// What a first reading finds. No order of reading changes it.
struct alignas(16) Survey {
  static constexpr uint32_t kInfinity = 0x7f800000;
  static constexpr uint32_t kBitsOfLo = 0x1fff;
  static constexpr uint32_t kFraction = 1U << 13;
  static constexpr uint32_t kNonFinite = 1U << 14;

  uint32_t top = 0;  // the bits of the two largest finite magnitudes
  uint32_t second = 0;
  int nonzeros = 0;
  uint32_t seen = 0;

  template <int N>
  constexpr void add(const float (&values)[N]) {
    uint32_t allBits = 0;
    uint32_t largest = 0;
    for (const float value : values) {
      const uint32_t bits = std::bit_cast<uint32_t>(value) & ~0U >> 1;
      rank(bits < kInfinity ? bits : 0);
      nonzeros += bits != 0 ? 1 : 0;
      allBits |= bits;
      largest = std::max(largest, bits);
    }
    seen |= (allBits & kBitsOfLo) | (largest < kInfinity ? 0 : kNonFinite);
    if ((seen & kFraction) != 0) return;
    for (const float value : values) seen |= value != __builtin_truncf(value) ? kFraction : 0;
  }

  constexpr void join(const Survey& other) {
    rank(other.top);
    second = std::max(second, other.second);
    nonzeros += other.nonzeros;
    seen |= other.seen;
  }

 private:
  constexpr void rank(uint32_t bits) {
    second = std::max(second, std::min(top, bits));
    top = std::max(top, bits);
  }
};

struct alignas(16) LineNote {
  // A value that dwarfs the rest of its line would be the only term that counts. It is peeled: left
  // out of the parts, and multiplied as a float.
  static constexpr uint16_t kPeeled = 1;
  static constexpr uint16_t kNonFinite = 2;
  static constexpr uint16_t kSparse = 4;  // with another like it, it has too few terms
  static constexpr uint16_t kIntegers = 8;
  static constexpr uint16_t kWideIntegers = 16;  // some need a lo
  static constexpr uint16_t kLongIntegers = 32;  // some may need more than that
  static constexpr uint16_t kFarScale = 64;      // too far to be undone by itself
  static constexpr uint16_t kFaint = 128;        // a quarter of its values lose bits
  // Between two lines with none of these, only `lost` and `nonzeros` can refuse an element.
  static constexpr uint16_t kUnusual = static_cast<uint16_t>(~(kIntegers | kSparse | kFaint));

  int16_t exponent = 0;  // the parts hold the line over 2 to this power
  uint16_t marks = 0;
  int nonzeros = 0;  // but for a peeled one
  int topAt = 0;     // the last k with the largest finite magnitude, or 0
  // A scaled sum must reach this for the line's underflows to be within its rounding.
  float lost = 0;

  constexpr bool is(uint16_t mark) const { return (marks & mark) != 0; }
};
static_assert(sizeof(LineNote) == kNoteBytes);

// The rows of a sharp softmax are common, and their 1 costs a product no bit of its own.
constexpr bool isWorthPeeling(const Survey& survey) {
  constexpr float kDwarfs = 0x1p25F;
  const auto top = std::bit_cast<float>(survey.top);
  return std::bit_cast<float>(survey.second) * kDwarfs < top &&
         (top != 1 || survey.nonzeros < kFewestTerms);
}

// All but `topAt` and the losses, which take a second reading. TF32 makes no promise that needs a
// line peeled, its terms counted or its integers exact, so without `isPair` none of that is noted.
constexpr LineNote noteOf(const Survey& survey, int length, bool isPair) {
  constexpr int kWidestScale = 60;
  constexpr int kBitsOfPair = 22;
  const bool peels = isPair && isWorthPeeling(survey);
  const uint32_t top = peels ? survey.second : survey.top;
  const int ofTop =
      top >> 23 != 0 ? static_cast<int>(top >> 23) - 127 : 31 - std::countl_zero(top) - 149;
  LineNote note{.exponent = static_cast<int16_t>(top == 0 ? 0 : ofTop - kTopExponent),
                .nonzeros = survey.nonzeros - (peels ? 1 : 0)};
  const auto mark = [&note](uint16_t which, bool holds) { note.marks |= holds ? which : 0; };
  mark(LineNote::kPeeled, peels);
  mark(LineNote::kNonFinite, (survey.seen & Survey::kNonFinite) != 0);
  mark(LineNote::kFarScale, note.exponent < -kWidestScale || note.exponent > kWidestScale);
  if (!isPair) return note;
  mark(LineNote::kSparse, note.nonzeros > 0 && int64_t{note.nonzeros} * note.nonzeros <
                                                   int64_t{kFewestTerms} * length);
  if ((survey.seen & Survey::kFraction) != 0) return note;
  mark(LineNote::kIntegers, true);
  mark(LineNote::kWideIntegers, (survey.seen & Survey::kBitsOfLo) != 0);
  mark(LineNote::kLongIntegers, note.exponent + kTopExponent >= kBitsOfPair);
  return note;
}

// In two factors, since one may be too large for a float.
constexpr float scaled(float value, const LineNote& note) {
  const int half = note.exponent / 2;
  return value * powerOfTwo(-half) * powerOfTwo(half - note.exponent);
}

// A scaled value below this may underflow. It then loses up to 2^-36 as two parts, or 2^-25 as one,
// and never more than itself.
constexpr float kLeastWhole = 0x1p-13F;

// In units of 2^-44, for two parts.
constexpr uint32_t kMostLoss = 256;
constexpr uint32_t lossOf(float value, float scaledValue) {
  if (value == 0 || !(magnitudeOf(scaledValue) < kLeastWhole)) return 0;
  return magnitudeOf(scaledValue) < 0x1p-44F ? 1 : kMostLoss;
}

// The other factor is under 2^15, and a sum may be off by 2^-23 of itself. One part loses 2^11
// times as much, and may be off by 2^-12, so the same limit serves.
constexpr float lostOf(uint32_t loss) {
  return static_cast<float>(loss) * (0x1p-44F * 0x1p15F * 0x1p23F);
}

constexpr void noteLoss(LineNote& note, uint32_t loss, int length) {
  note.lost = lostOf(loss);
  if (loss / kMostLoss * 4 >= static_cast<uint32_t>(length)) note.marks |= LineNote::kFaint;
}

// A smaller sum is subnormal, and is rounded as coarsely as this one.
constexpr float kLeastJudged = 0x1p-126F;

// One sum, unscaled and with the term of a peeled value. It is refused for any of four reasons.
// They are apart, and free of branches, since a kernel asks each of many elements or of none.
struct Verdict {
  LineNote row;
  LineNote column;
  float sum = 0;
  // The larger in magnitude of its terms at the two `topAt`. A sum that is small because its terms
  // happen to cancel may be off by as much as they are rounded.
  float topTerm = 0;

  constexpr bool losesTooMuch() const {
    const float limit = leastSafeSum();
    // If both overflow, the sum may have done so only by what it lost.
    return (limit > __builtin_fmaxf(__builtin_fmaxf(size(), topTerm), kLeastJudged)) |
           (eitherIs(LineNote::kFarScale) & (__builtin_isinf(limit) != 0));
  }

  // Whether `topTerm` is worth its loads; otherwise it stays 0. The top of a faint line mostly
  // meets a small value, and terms seldom cancel to so far below the limit.
  constexpr bool mayHaveCancelled() const {
    constexpr float kFarBelow = 256;
    const bool isFarBelow = bothLose() & (size() * kFarBelow < leastSafeSum());
    return !(bothAre(LineNote::kFaint) | isFarBelow);
  }

  // Then its top term is the whole sum, and takes the place of one that loses too much.
  constexpr bool hasOneTerm() const {
    return ((row.nonzeros == 1) | (column.nonzeros == 1)) &
           !eitherIs(LineNote::kPeeled | LineNote::kNonFinite);
  }

  // Inf may have met a zero that stands for a value, and only one peeled term is added.
  constexpr bool lacksTerm() const {
    const bool hasStandIns = eitherIs(LineNote::kPeeled) | (row.lost + column.lost > 0);
    return bothAre(LineNote::kPeeled) | (hasStandIns & (__builtin_isnan(sum) != 0));
  }

  constexpr bool hasFewTerms(int length) const {
    return eitherIs(LineNote::kSparse) & !eitherIs(LineNote::kPeeled) & (size() > 0) &
           (int64_t{row.nonzeros} * column.nonzeros < int64_t{kFewestTerms} * length);
  }

  // Integers must be exact while the sum of |a||b| is within 2^24. lo x lo is left out, and a hi
  // that was rounded up can take a sum just past that limit.
  constexpr bool mayBeInexact() const {
    constexpr float kLimit = 0x1p24F;
    constexpr float kMargin = 0x1p15F;
    return bothAre(LineNote::kIntegers) & (size() < kLimit + kMargin) &
           (eitherIs(LineNote::kLongIntegers) | bothAre(LineNote::kWideIntegers) |
            (eitherIs(LineNote::kWideIntegers) & (size() > kLimit - kMargin)));
  }

  // Whether many of its neighbours are likely to be refused with it. Such sums are taken again from
  // three bf16 parts, which is fast for a tile and slow for one element.
  constexpr bool comesInCrowds(int length) const {
    const bool canSplit = !eitherIs(LineNote::kPeeled | LineNote::kNonFinite);
    return canSplit & (bothLose() | hasFewTerms(length) | bothAre(LineNote::kIntegers));
  }

  constexpr bool isRefused(int length) const {
    return (losesTooMuch() && !hasOneTerm()) || lacksTerm() || hasFewTerms(length) ||
           mayBeInexact();
  }

 private:
  constexpr float leastSafeSum() const {
    const float lost = (column.nonzeros > 0 ? row.lost : 0) + (row.nonzeros > 0 ? column.lost : 0);
    return timesPowerOfTwo(lost, row.exponent + column.exponent);
  }
  constexpr bool bothLose() const { return (row.lost > 0) & (column.lost > 0); }
  constexpr float size() const { return magnitudeOf(sum); }
  constexpr bool eitherIs(uint16_t mark) const { return ((row.marks | column.marks) & mark) != 0; }
  constexpr bool bothAre(uint16_t mark) const { return (row.marks & column.marks & mark) != 0; }
};

}  // namespace switchblas::f16_pair
