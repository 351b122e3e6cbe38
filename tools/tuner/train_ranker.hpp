// Trains the ranker on the cost model's errors, and the forecaster on cuBLAS's times, with no GPU.
#pragma once

#include "tools/tuner/timings.hpp"

namespace switchblas::tuner {

// With fewer, the network would learn the noise.
constexpr size_t kFewestShapesToRank = 2000;

// The same timings give the same weights. Empty if there are too few shapes.
std::vector<float> trainRanker(std::span<const ShapeTimings> shapes,
                               std::span<const KernelSpec> specs, const ModelConstants& constants);
std::vector<float> trainForecaster(std::span<const ShapeTimings> shapes,
                                   std::span<const KernelSpec> specs,
                                   const ModelConstants& constants);

}  // namespace switchblas::tuner
