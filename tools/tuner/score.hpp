// Scores the choice for shapes that the selector has not seen against raw timings, with no GPU.
#pragma once

#include "tools/tuner/timings.hpp"

namespace switchblas::tuner {

struct ShapeScore {
  const ShapeTimings* measured = nullptr;
  Timing chosen;     // by the model and the neighbours
  Timing modelOnly;  // by the model alone
  // False if the free choice is not among the timings. `chosen` is then the best-scored that is.
  bool wasTimed = true;
};

// Takes constants and neighbours from `table`, leaving out its rows for these very shapes.
std::vector<ShapeScore> scoreHeldOut(std::span<const ShapeTimings> shapes, const Table& table,
                                     std::span<const KernelSpec> specs);

// Scores each fifth of the shapes with a fit and a table made from the others.
std::vector<ShapeScore> crossValidate(std::span<const ShapeTimings> shapes,
                                      std::span<const KernelSpec> specs);

}  // namespace switchblas::tuner
