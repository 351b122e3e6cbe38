// All that a table learns from raw timings, with no GPU.
#pragma once

#include "tools/tuner/timings.hpp"

namespace switchblas::tuner {

// The real GEMMs, with those of their plans whose time one kernel sets. Among these the model
// chooses. Throws if there are none.
std::vector<ShapeTimings> modelledOf(std::vector<ShapeTimings> shapes,
                                     std::span<const KernelSpec> specs);

// Adds the winners of the table's own card, or replaces their rows. Returns how many there are.
size_t addWinners(Table& table, const std::vector<ShapeTimings>& shapes,
                  std::span<const KernelSpec> specs);

// Fits the cost model and its networks, and adds the winners. Returns how many shapes the model
// was fitted to.
size_t fitTable(Table& table, const std::vector<ShapeTimings>& shapes,
                std::span<const KernelSpec> specs);

}  // namespace switchblas::tuner
