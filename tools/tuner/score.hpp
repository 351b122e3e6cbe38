// Scores the choice for shapes that the selector has not seen against raw timings, with no GPU.
#pragma once

#include "tools/tuner/timings.hpp"

namespace switchblas::tuner {

struct ShapeScore {
  const ShapeTimings* measured = nullptr;
  Timing chosen;  // by the model and its ranker
  // False if the free choice is not among the timings. `chosen` is then the best-scored that is.
  bool wasTimed = true;
};

// With the constants and the ranker of `table`. Its rows play no part.
std::vector<ShapeScore> scoreHeldOut(std::span<const ShapeTimings> shapes, const Table& table,
                                     std::span<const KernelSpec> specs);

// Scores each fifth of the shapes with a fit to the others.
std::vector<ShapeScore> crossValidate(std::span<const ShapeTimings> shapes,
                                      std::span<const KernelSpec> specs);

}  // namespace switchblas::tuner
