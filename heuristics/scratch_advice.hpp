// How much scratch memory to grant, judged by the selector's predictions.
#pragma once

#include <array>

#include "heuristics/selector.hpp"

namespace switchblas {

constexpr std::array<int64_t, 5> kAdvisedMebibytes{512, 1024, 2048, 4096, 8192};

struct ScratchAdvice {
  int64_t mebibytes = 0;
  double savedShare = 0;

  // Such as "SWITCHBLAS_SCRATCH_MB=2048, if ... should save 20% of the GEMM time."
  std::string sentenceOn(std::string_view time) const;
};

// Of one call, or of many.
struct ScratchForecast {
  static constexpr double kClearSaving = 0.1;

  double microseconds = 0;
  std::array<double, kAdvisedMebibytes.size()> saved{};  // of those, under each limit

  // `weight` times as much as `other`.
  void add(const ScratchForecast& other, double weight = 1);

  // The smallest limit that gives nearly all of the gain, if it saves at least that share.
  std::optional<ScratchAdvice> advice(double leastShare = kClearSaving) const;
};

// All zeros if no plan serves the problem.
ScratchForecast forecastScratch(const Problem& problem, const Selector& selector);

}  // namespace switchblas
