// Draws shapes to tune or to hold out: the kinds of bench/shapes.csv in every type and layout,
// partly log-spaced and partly with the sizes of real networks and solvers.
#pragma once

#include <vector>

#include "tools/harness/shape_file.hpp"

namespace switchblas::tuner {

// `count` distinct shapes. A seed gives the same list everywhere, and a longer list extends it.
std::vector<harness::Shape> sampleShapes(size_t count, uint64_t seed);

// Likewise complex, grouped, block-scaled and FP8-output calls.
std::vector<harness::Shape> sampleSpecialShapes(size_t count, uint64_t seed);

}  // namespace switchblas::tuner
