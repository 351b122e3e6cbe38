// What the tuner prints at the end: geometric means of a ratio, by suite and type.
#pragma once

#include <ostream>

#include "tools/tuner/score.hpp"

namespace switchblas::tuner {

// cuBLAS's time over the winner's, and the shapes where that is least.
void printSpeedups(std::ostream& out, std::span<const ShapeTimings> shapes,
                   std::span<const KernelSpec> specs);

// The best time over the chosen plan's, and the shapes where that is least.
void printScores(std::ostream& out, std::span<const ShapeScore> scores,
                 std::span<const KernelSpec> specs);

double geometricMean(std::span<const double> ratios);

}  // namespace switchblas::tuner
