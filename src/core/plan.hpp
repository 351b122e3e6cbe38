// How to run a problem: a method, its kernel, and the settings that need not be compiled into that.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

namespace switchblas {

// The algorithms of src/methods. Each may build on those before it.
enum class MethodId : uint8_t { direct, f16Pair, int8Residues, complex, grouped, symmetric, trsm };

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
// In place of a kernel: the method leaves the work to products that each get a plan of their own.
constexpr int kByProducts = -1;

struct Plan {
  int kernel = 0;  // index into the catalogue, or kByProducts
  int splitK = 1;
  Reduction reduction = Reduction::none;
  int band = kDefaultBand;  // tiles along n that run side by side, so that they share L2
  MethodId method = MethodId::direct;

  constexpr bool hasKernel() const { return kernel != kByProducts; }
  bool operator==(const Plan&) const = default;
};

std::string_view nameOf(MethodId method);
std::string_view nameOf(Reduction reduction);
std::optional<MethodId> parseMethod(std::string_view name);
std::optional<Reduction> parseReduction(std::string_view name);

// Files of format 1 may name this reduction, which split k in a last, partly empty wave alone. That
// gave equal rows unequal bits, so no plan has it.
constexpr std::string_view kTailReduction = "tail";

}  // namespace switchblas
