// How to run a problem: a kernel, and the settings that need not be compiled into it.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace switchblas {

// Where the slices of a split k are added up. Each way adds them in a fixed order, which is the
// same for every element.
enum class Reduction : uint8_t {
  none,
  cluster,  // in the same launch, through the shared memory of a cluster
  twoPass,  // in scratch memory, by the reduce pass
};

constexpr int kMaxClusterSplit = 8;
constexpr int kMaxSplit = 2048;
constexpr int kDefaultBand = 8;

struct Plan {
  int kernel = 0;  // index into the catalogue
  int splitK = 1;
  Reduction reduction = Reduction::none;
  int band = kDefaultBand;  // tiles along n that run side by side, so that they share L2

  bool operator==(const Plan&) const = default;
};

std::string_view nameOf(Reduction reduction);
std::optional<Reduction> parseReduction(std::string_view name);

// Files of format 1 may name this reduction, which split k in a last, partly empty wave alone. That
// gave equal rows unequal bits, so no plan has it.
constexpr std::string_view kTailReduction = "tail";

}  // namespace switchblas
