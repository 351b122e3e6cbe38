// Fits the cost model's constants to raw timings, with no GPU.
#pragma once

#include "tools/tuner/timings.hpp"

namespace switchblas::tuner {

// Least squares on the logarithm of time, weighted toward the plans that compete for first place.
// A kernel's factors are drawn toward its family's, and those toward the defaults, so that a kernel
// with few timings stays sensible. Timings from several cards may be mixed.
ModelConstants fitConstants(std::span<const ShapeTimings> shapes,
                            std::span<const KernelSpec> specs);

}  // namespace switchblas::tuner
