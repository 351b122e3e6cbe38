#include "tools/checker/cases.hpp"

#include <algorithm>

#include "core/legality.hpp"
#include "core/schedule.hpp"
#include "kernels/catalogue.hpp"

namespace switchblas::checker {
namespace {

using enum Placement;
using enum Scalars;

// The sizes that matter to one kernel.
class Geometry {
 public:
  Geometry(const KernelSpec& spec, const DeviceInfo& device)
      : spec_(spec), wave_(int64_t{tilesPerWave(spec, device)} * spec.tilesPerBlock) {}

  int64_t rows() const { return int64_t{spec_.tile.m} * spec_.cluster.m; }
  int64_t columns() const { return int64_t{spec_.tile.n} * spec_.cluster.n; }
  int64_t depth(int64_t steps) const { return steps * std::max(spec_.tile.k, 4); }
  int64_t wave() const { return wave_; }

  // Three blocks each way, which leaves a cluster of two half empty.
  Sizes ragged(int64_t batch = 1) const { return ragged(spec_.stages + 2, batch); }
  Sizes ragged(int64_t steps, int64_t batch) const {
    return {std::max(1, 3 * spec_.tile.m - 3), std::max(1, 3 * spec_.tile.n - 1), depth(steps) - 3,
            batch};
  }

  // The same, but TMA can store every row, which has an epilogue of its own.
  Sizes raggedInWholePacks(int64_t steps, int64_t batch) const {
    Sizes sizes = ragged(steps, batch);
    sizes.m = std::max<int64_t>(8, sizes.m / 8 * 8);
    return sizes;
  }

  // At least `tiles` tiles, in more than one band, and in batches if the limits call for that.
  Sizes covering(int64_t tiles, int64_t k) const {
    const int64_t across = std::min<int64_t>(kDefaultBand + 3, ceilDiv(spec_.limits.n, columns()));
    const int64_t down = std::min(ceilDiv(tiles, across), ceilDiv(spec_.limits.m, rows()));
    // In whole packs where the tile has enough rows, which is what the shortcuts need.
    const int cut = spec_.tile.m < 32 ? spec_.tile.m / 4 : spec_.tile.m / 32 * 8;
    return {down * rows() - cut, across * columns() - spec_.tile.n / 4, k,
            ceilDiv(tiles, down * across)};
  }

 private:
  const KernelSpec& spec_;
  int64_t wave_;
};

using Variants = std::vector<Variant>;

Variant allAre(Placement placement, Variant variant) {
  variant.a = variant.b = variant.d = placement;
  return variant;
}

Variants shapeVariants(const KernelSpec& spec, const Geometry& g) {
  const Sizes exact{g.rows(), g.columns(), g.depth(1)};
  const Sizes under{std::max(1, spec.tile.m - 1), std::max(1, spec.tile.n - 1), g.depth(1) - 1};
  const Sizes over{g.rows() + 1, g.columns() + 1, g.depth(1) + 1};
  const Sizes deep = g.ragged(4 * spec.stages + 1, 1);
  return {
      {"exact tile", exact},
      {"one under", under},
      {"one over", over},
      {"one element", {}},
      {"deep and ragged", deep},
      {.name = "uniform data", .sizes = deep, .uniformData = true},
      allAre(tight, {"tight", {2 * g.rows(), 2 * g.columns(), g.depth(spec.stages)}}),
      allAre(tight, {"tight, one under", under}),
      // A stride that is never taken does not count against the alignment, whatever it is.
      allAre(tight, {"tight, one column", {g.rows(), 1, deep.k}}),
      allAre(tight, {"tight, one row", {1, g.columns() + 1, deep.k}}),
      allAre(tight, {"tight, k = 1", {g.rows() + 1, g.columns() + 1, 1}}),
      allAre(oddBatch, {"odd stride of a single batch", over}),
      allAre(odd, {"odd, one over", over}),
      allAre(odd, {"odd, exact tile", exact}),
      {.name = "odd A", .sizes = g.ragged(), .a = odd},
      {.name = "odd B", .sizes = g.ragged(), .b = odd},
      {.name = "odd D", .sizes = g.ragged(), .d = odd},
      {.name = "B backwards", .sizes = {deep.m, 1, deep.k}, .b = backwards},
      {.name = "A and D backwards", .sizes = {1, deep.n, deep.k}, .a = backwards, .d = backwards}};
}

Variants batchVariants(const KernelSpec& spec, const Geometry& g) {
  const int64_t batch = 2 * spec.tilesPerBlock + 1;
  const Sizes sizes = g.ragged(batch);
  return {{"batches", sizes},
          allAre(tight, {"tight batches", {g.rows(), g.columns(), g.depth(1), batch}}),
          allAre(tight, {.name = "tight ragged batches",
                         .sizes = {std::max<int64_t>(1, g.rows() - 1), 3, g.depth(1) - 1, batch},
                         .scalars = general}),
          allAre(oddBatch, {"odd batch strides", sizes}),
          {.name = "one A for all batches", .sizes = sizes, .a = shared},
          {.name = "one B for all batches", .sizes = sizes, .a = odd, .b = shared},
          {.name = "pointer arrays", .sizes = sizes, .pointerArrays = true},
          allAre(odd, {.name = "odd pointers in arrays",
                       .sizes = sizes,
                       .pointerArrays = true,
                       .scalars = general})};
}

Variants epilogueVariants(const Geometry& g) {
  const Sizes sizes = g.ragged(2, 2);
  const Sizes packs = g.raggedInWholePacks(2, 2);
  return {
      {.name = "alpha, whole packs", .sizes = packs, .scalars = alphaOnly},
      {.name = "row bias, whole packs", .sizes = packs, .bias = BiasKind::perRow},
      {.name = "alpha, row bias, whole packs",
       .sizes = packs,
       .scalars = alphaOnly,
       .bias = BiasKind::perRow},
      {.name = "beta, whole packs", .sizes = packs, .scalars = general},
      {.name = "C apart, whole packs", .sizes = packs, .c = padded, .scalars = general},
      {.name = "odd C apart, whole packs", .sizes = packs, .c = odd, .scalars = general},
      {.name = "C of one column, whole packs", .sizes = packs, .c = oneColumn, .scalars = general},
      {.name = "device scalars, whole packs", .sizes = packs, .scalars = onDevice},
      {.name = "beta, row bias, whole packs",
       .sizes = packs,
       .scalars = general,
       .bias = BiasKind::perRow},
      {.name = "alpha", .sizes = sizes, .scalars = alphaOnly},
      {.name = "alpha and beta", .sizes = sizes, .scalars = general},
      {.name = "beta, odd D", .sizes = sizes, .d = odd, .scalars = general, .uniformData = true},
      {.name = "device scalars", .sizes = sizes, .scalars = onDevice},
      {.name = "f16 device scalars", .sizes = sizes, .scalars = halvesOnDevice},
      {.name = "device beta = 0", .sizes = sizes, .scalars = zeroBetaOnDevice},
      {.name = "device alpha = 0", .sizes = sizes, .scalars = zeroAlphaOnDevice},
      {.name = "C apart", .sizes = sizes, .c = padded, .scalars = general},
      {.name = "odd C apart", .sizes = sizes, .c = odd, .scalars = general},
      {.name = "C of one column", .sizes = sizes, .c = oneColumn, .scalars = general},
      {.name = "row bias", .sizes = sizes, .bias = BiasKind::perRow},
      {.name = "column bias, ReLU",
       .sizes = sizes,
       .bias = BiasKind::perColumn,
       .activation = Activation::relu},
      {.name = "beta, row bias, GELU",
       .sizes = sizes,
       .scalars = general,
       .bias = BiasKind::perRow,
       .activation = Activation::gelu,
       .uniformData = true}};
}

Variants fp8Variants(const KernelSpec& spec, const Geometry& g) {
  if (!isFp8(spec.input)) return {};
  const Sizes sizes = g.ragged(2, 2);
  return {{.name = "per-tensor scales", .sizes = sizes, .scales = Fp8Scales::perTensor},
          {.name = "per-tensor scales, row bias, whole packs",
           .sizes = g.raggedInWholePacks(2, 2),
           .scales = Fp8Scales::perTensor,
           .bias = BiasKind::perRow},
          {.name = "no scales", .sizes = sizes, .scales = Fp8Scales::none}};
}

Variants splitVariants(const Geometry& g) {
  constexpr std::pair<Reduction, int> kSplits[] = {{Reduction::cluster, 2},
                                                   {Reduction::cluster, 3},
                                                   {Reduction::cluster, 8},
                                                   {Reduction::twoPass, 2},
                                                   {Reduction::twoPass, 37}};
  Variants variants;
  for (const auto& [reduction, splitK] : kSplits) {
    const int steps = splitK > kMaxClusterSplit ? splitK : 2 * splitK + 1;
    for (Variant variant : {Variant{"split", g.ragged(steps, 1)},
                            Variant{.name = "split, alpha, whole packs",
                            .sizes = g.raggedInWholePacks(steps, 2),
                            .scalars = alphaOnly},
                            Variant{.name = "split, beta, bias, whole packs",
                            .sizes = g.raggedInWholePacks(steps, 2),
                            .scalars = general,
                            .bias = BiasKind::perRow},
                            Variant{"split, three columns", {g.rows(), 3, g.depth(splitK)}},
                            Variant{.name = "split, odd D, beta, bias",
                            .sizes = {g.rows() + 1, 3, g.depth(splitK), 2},
                            .d = odd,
                            .scalars = general,
                            .bias = BiasKind::perRow,
                            .uniformData = true}}) {
      variant.reduction = reduction;
      variant.splitK = splitK;
      variants.push_back(variant);
    }
  }
  return variants;
}

Variants panelVariants(const Geometry& g) {
  const Sizes wide{1100, 530, g.depth(2) + 1};
  return {allAre(odd, {.name = "panels",
                       .sizes = wide,
                       .scalars = general,
                       .bias = BiasKind::perRow,
                       .inPanels = true}),
          {.name = "panels of B", .sizes = wide, .b = odd, .inPanels = true},
          {.name = "panels of batches",
           .sizes = g.ragged(2, 5),
           .pointerArrays = true,
           .inPanels = true}};
}

// These fill the GPU, so they take turns over the layouts and output types.
Variants largeVariants(const KernelSpec& spec, const Geometry& g) {
  const int64_t tiles = (spec.persistent ? 3 : 1) * g.wave() + 1;
  Sizes ragged = g.covering(tiles, g.depth(2));
  ragged.m -= ragged.m > 1 ? 1 : 0;
  return {{.name = "many tiles, one step", .sizes = g.covering(tiles, g.depth(1))},
          {.name = "many tiles",
           .sizes = g.covering(tiles, g.depth(spec.stages + 1) - 1),
           .uniformData = true},
          {.name = "many tiles, beta, row bias",
           .sizes = g.covering(tiles, g.depth(spec.stages + 2)),
           .scalars = general,
           .bias = BiasKind::perRow},
          {.name = "many tiles, beta, band of 3",
           .sizes = g.covering(tiles, g.depth(2)),
           .scalars = general,
           .band = 3},
          {.name = "many split tiles",
           .sizes = g.covering(g.wave() / 2 + 1, g.depth(3)),
           .uniformData = true,
           .reduction = Reduction::twoPass,
           .splitK = 3},
          {.name = "many tiles, ragged rows", .sizes = ragged}};
}

}  // namespace

std::vector<Case> inTurn(const Variants& variants, int kernel, const DeviceInfo& device,
                         Operation operation) {
  const auto forms = formsOf(kernelSpecs()[kernel]);
  std::vector<Case> cases;
  for (size_t turn = 0; turn < variants.size(); ++turn) {
    Variant variant = variants[turn];
    variant.conjugates = conjugationInTurn(turn);
    const auto made = legalCase(variant, forms[turn % forms.size()], kernel, device, operation);
    if (made) cases.push_back(*made);
  }
  return cases;
}

bool runsOn(const KernelSpec& spec, const DeviceInfo& device) {
  return device.codeSm() >= spec.minSm && device.sm <= spec.maxSm &&
         residentBlocks(spec, device) > 0;
}

std::vector<Case> casesFor(const KernelSpec& spec, int kernel, const DeviceInfo& device) {
  if (!isChecked(spec)) return {};
  if (spec.solves) return solveCasesFor(kernel, device);
  std::vector<Case> cases;
  const auto add = [&](Variant variant, std::pair<Layout, DataType> form) {
    variant.conjugates = conjugationInTurn(cases.size());
    if (const auto made = legalCase(variant, form, kernel, device)) cases.push_back(*made);
  };

  const Geometry g(spec, device);
  const auto forms = formsOf(spec);
  const Variants noProduct{{.name = "k = 0", .sizes = {5, 7, 0, 2}},
                           {.name = "k = 0, beta", .sizes = {5, 7, 0, 2}, .scalars = general}};
  for (const Variants& group :
       {shapeVariants(spec, g), epilogueVariants(g), fp8Variants(spec, g), batchVariants(spec, g),
        splitVariants(g), panelVariants(g), noProduct}) {
    for (const Variant& variant : group) {
      for (const auto& form : forms) add(variant, form);
    }
  }
  // The first three get the first form, which has the usual output type.
  size_t turn = 0;
  for (const Variant& variant : largeVariants(spec, g)) {
    add(variant, forms[(turn < 3 ? 0 : 3 * (turn - 2)) % forms.size()]);
    ++turn;
  }
  for (const auto more : {thinCasesFor, hardCasesFor, lowerTileCasesFor}) {
    std::ranges::copy(more(kernel, device), std::back_inserter(cases));
  }
  return cases;
}

}  // namespace switchblas::checker
