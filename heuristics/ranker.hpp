// A small neural network that corrects the cost model's order among a problem's leading plans. It
// learns what the model leaves out from the same timings that the model is fitted to. With other
// weights it is the forecaster, which gives a plan's time over cuBLAS's.
#pragma once

#include <array>
#include <span>

#include "heuristics/cost_model.hpp"

namespace switchblas::ranker {

// The first input of each layer is the constant 1.
constexpr size_t kFeatures = 68;
constexpr size_t kWide = 48;
constexpr size_t kNarrow = 24;

// Layer after layer, and in each a row of weights for every input.
constexpr size_t kSecondLayer = kFeatures * kWide;
constexpr size_t kThirdLayer = kSecondLayer + kWide * kNarrow;
constexpr size_t kWeights = kThirdLayer + kNarrow;

// A forecaster is the mean of up to this many networks, one after the other. Each alone is erratic
// where few shapes were timed.
constexpr size_t kForecastNetworks = 3;

using Features = std::array<float, kFeatures>;

Features featuresOf(const Workload& work, const Plan& plan, const Problem& problem);

// For the forecaster: the same, and whether the call reads C or allows TF32 or fast sums.
Features forecastFeaturesOf(const Workload& work, const Plan& plan, const Problem& problem);

// What the network makes of one plan.
struct Pass {
  // `weights` has kWeights.
  Pass(std::span<const float> weights, const Features& features);

  std::array<float, kWide> wide;
  std::array<float, kNarrow> narrow;
  // The ranker's is added to the logarithm of the predicted time, and only its differences between
  // the plans of one problem mean anything. The forecaster's is the logarithm of its ratio.
  float output = 0;
};

// The mean output of a forecaster's networks.
float forecastOf(std::span<const float> forecaster, const Features& features);

}  // namespace switchblas::ranker
