// The cases of what is not a whole, real GEMM: lower tiles, thin complex products and TRSM.
#include <set>

#include "core/legality.hpp"
#include "core/schedule.hpp"
#include "kernels/catalogue.hpp"
#include "tools/checker/cases.hpp"

namespace switchblas::checker {
namespace {

using enum Placement;
using enum Scalars;
using Variants = std::vector<Variant>;

constexpr int kSlices = 3;
constexpr int kCasesOfTrsm = 16;

// A fold works on squares of `side`. One that sticks out by a few lines may hold an empty tile.
Variants foldVariants(int64_t side, int64_t k) {
  const auto square = [k](int64_t length, int64_t batch = 1) {
    return Sizes{length, length, k, batch};
  };
  return {{"even squares", square(4 * side)},
          {"odd squares, batches", square(3 * side, 2)},
          {"even, ragged squares", square(3 * side + 5)},
          {"odd, ragged squares", square(4 * side + 8)},
          {.name = "ragged squares, beta", .sizes = square(3 * side + 8), .scalars = general},
          {.name = "nearly whole squares, beta", .sizes = square(3 * side - 8), .scalars = general},
          {.name = "squares, odd D, ReLU",
           .sizes = square(2 * side - 3),
           .d = odd,
           .scalars = alphaOnly,
           .activation = Activation::relu},
          {.name = "squares of hard data",
           .sizes = square(3 * side - 3),
           .hard = HardData{DataKind::loneTiny, Holder::mirrored, 2 * side + 1, k - 1}}};
}

std::set<int64_t> shortSidesUpTo(int64_t limit) {
  const int64_t longest = std::min<int64_t>(limit, 32);
  std::set<int64_t> sides;
  for (const int64_t side : {int64_t{1}, int64_t{2}, int64_t{3}, longest - 1, longest}) {
    sides.insert(std::clamp<int64_t>(side, 1, longest));
  }
  return sides;
}

// Their sizes are the triangle's in m, and the count of right-hand sides in n.
Variants solveVariants(const KernelSpec& spec) {
  const int64_t block = spec.tile.k;
  const int64_t sides = std::max(spec.tile.m, spec.tile.n);
  const Sizes ragged{2 * block + 37, 2 * sides + 3};
  return {
      {"one unknown", {1, 1}},
      {"one block", {block, sides + 1}},
      {.name = "tight, one under", .sizes = {block - 1, sides}, .a = tight, .b = tight, .d = tight},
      {"one over, one right-hand side", {block + 1, 1}},
      {.name = "odd, alpha", .sizes = ragged, .a = odd, .b = odd, .d = odd, .scalars = alphaOnly},
      {.name = "device alpha", .sizes = {block + 33, 7}, .scalars = onDevice},
      {.name = "device alpha = 0", .sizes = {block + 33, 7}, .scalars = zeroAlphaOnDevice},
      {.name = "graded", .sizes = ragged, .conditioning = Conditioning::graded},
      {.name = "growing", .sizes = ragged, .conditioning = Conditioning::growing},
      {"many right-hand sides", {33, 70'001}}};
}

}  // namespace

std::vector<Case> lowerTileCasesFor(int kernel, const DeviceInfo& device) {
  const KernelSpec& spec = kernelSpecs()[kernel];
  const int rows = spec.tile.m * spec.cluster.m;
  const int columns = spec.tile.n * spec.cluster.n;
  if (!spec.isPlain() || !canFold(rows, columns)) return {};
  const int64_t side = std::max(rows, columns);
  Variants variants;
  for (const Reduction reduction : {Reduction::none, Reduction::cluster, Reduction::twoPass}) {
    for (Variant variant : foldVariants(side, int64_t{kSlices} * spec.tile.k - 3)) {
      variant.reduction = reduction;
      variant.splitK = reduction == Reduction::none ? 1 : kSlices;
      variants.push_back(variant);
    }
  }
  int64_t squares = 1;
  while (squares * squares * side * side <
         int64_t{2} * tilesPerWave(spec, device) * rows * columns) {
    ++squares;
  }
  const int64_t many = squares * side + 8;
  variants.push_back({"more than a wave of squares", {many, many, spec.tile.k}});
  variants.push_back({.name = "squares in panels",
                      .sizes = {1100, 1100, 2 * int64_t{spec.tile.k} + 1},
                      .a = odd,
                      .b = odd,
                      .inPanels = true});
  return inTurn(variants, kernel, device, Operation::lowerTiles);
}

std::vector<Case> thinCasesFor(int kernel, const DeviceInfo& device) {
  const KernelSpec& spec = kernelSpecs()[kernel];
  if (spec.form != Form::complex) return {};
  const bool isWide = spec.limits.m < spec.limits.n;
  const int64_t shortest = std::min(spec.limits.m, spec.limits.n);
  const auto sizesOf = [isWide](int64_t length, int64_t side, int64_t k) {
    return isWide ? Sizes{side, length, k} : Sizes{length, side, k};
  };
  Variants variants;
  const auto inEachLayout = [&](const Variant& variant) {
    variants.insert(variants.end(), formsOf(spec).size(), variant);
  };
  for (const int64_t side : shortSidesUpTo(shortest)) {
    for (const int64_t k : shortSidesUpTo(spec.limits.k)) {
      inEachLayout({.name = "short sides, tight",
                    .sizes = sizesOf(1031, side, k),
                    .a = tight,
                    .b = tight,
                    .d = tight,
                    .scalars = variants.size() % 3 == 0 ? general : plain});
    }
  }
  inEachLayout({"very long", sizesOf(300'007, std::min<int64_t>(shortest, 4), 4)});
  inEachLayout({.name = "very deep", .sizes = sizesOf(77, 1, 5003), .scalars = general});
  return inTurn(variants, kernel, device);
}

Problem trsmOf(DataType type, int64_t size, int64_t sides, int which) {
  const bool isLeft = (which & 1) == 0;
  const bool isTransposed = (which & 2) != 0;
  return {.m = isLeft ? size : sides,
          .n = isLeft ? sides : size,
          .k = size,
          .input = type,
          .output = type,
          .layout = layoutOf(isLeft && isTransposed, !isLeft && isTransposed),
          .operation = Operation::trsm,
          .triangle = (which & 4) == 0 ? Triangle::lower : Triangle::upper,
          .side = isLeft ? Side::left : Side::right,
          .unitDiagonal = (which & 8) != 0};
}

std::vector<Case> solveCasesFor(int kernel, const DeviceInfo& device) {
  const KernelSpec& spec = kernelSpecs()[kernel];
  std::vector<Case> cases;
  const auto add = [&](const Variant& variant, int which) {
    const Case made =
        makeCase(variant, trsmOf(spec.input, variant.sizes.m, variant.sizes.n, which), kernel);
    if (supports(spec, made.plan, made.problem, device)) cases.push_back(made);
  };
  for (const Variant& variant : solveVariants(spec)) {
    for (int which = 0; which < kCasesOfTrsm; ++which) add(variant, which);
  }
  for (int turn = 0; turn < 2 * std::ssize(kDataKindNames); ++turn) {
    const HardData data{.kind = static_cast<DataKind>(turn / 2),
                        .loneLine = int64_t{7} * turn,
                        .loneK = int64_t{37} * turn,
                        .seed = static_cast<uint64_t>(turn)};
    add({.name = "hard", .sizes = {spec.tile.k + 61, 45}, .hard = data},
        (turn + kernel) % kCasesOfTrsm);
  }
  return cases;
}

}  // namespace switchblas::checker
