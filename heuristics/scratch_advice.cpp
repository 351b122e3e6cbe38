#include "heuristics/scratch_advice.hpp"

#include <fmt/core.h>

namespace switchblas {

std::string ScratchAdvice::sentenceOn(std::string_view time) const {
  return fmt::format(
      "SWITCHBLAS_SCRATCH_MB={}, if the GPU has that much free, should save {:.0f}% of {}.",
      mebibytes, 100 * savedShare, time);
}

void ScratchForecast::add(const ScratchForecast& other, double weight) {
  microseconds += weight * other.microseconds;
  for (size_t i = 0; i < saved.size(); ++i) saved[i] += weight * other.saved[i];
}

std::optional<ScratchAdvice> ScratchForecast::advice(double leastShare) const {
  constexpr double kWorthMoreMemory = 0.03;
  ScratchAdvice best;
  for (size_t i = 0; i < saved.size() && microseconds > 0; ++i) {
    const double share = saved[i] / microseconds;
    if (share >= best.savedShare + kWorthMoreMemory) best = {kAdvisedMebibytes[i], share};
  }
  return best.mebibytes > 0 && best.savedShare >= leastShare ? std::optional(best) : std::nullopt;
}

ScratchForecast forecastScratch(const Problem& problem, const Selector& selector) {
  // By the model under every limit, since one may have a measured row and the others none.
  const auto predictedUnder = [&](int64_t limit) {
    Problem limited = problem;
    limited.scratchLimit = limit;
    const std::vector<Candidate> best = selector.rank(limited, 1);
    return best.empty() ? 0 : best.front().microseconds;
  };
  ScratchForecast forecast{predictedUnder(problem.scratchLimit)};
  for (size_t i = 0; i < kAdvisedMebibytes.size() && forecast.microseconds > 0; ++i) {
    const int64_t limit = kAdvisedMebibytes[i] << 20;
    if (limit > problem.scratchLimit) {
      forecast.saved[i] = forecast.microseconds - predictedUnder(limit);
    }
  }
  return forecast;
}

}  // namespace switchblas
