// The cases in which a rare path meets a rare plan: each kind of hard data under each reduction.
#include "core/schedule.hpp"
#include "kernels/catalogue.hpp"
#include "tools/checker/cases.hpp"

namespace switchblas::checker {
namespace {

using Variants = std::vector<Variant>;

constexpr int kSlices = 3;
constexpr int kStepsPerSlice = 3;

int64_t stepOf(const KernelSpec& spec) { return std::max(spec.tile.k, 4); }

// Square where the kernel allows, with whole tiles and ragged ones, and twins in each.
Sizes squareFor(const KernelSpec& spec, bool mirrors) {
  const int64_t side =
      std::max({spec.tile.m * spec.cluster.m, spec.tile.n * spec.cluster.n, 32}) + 29;
  const int64_t k = std::min(stepOf(spec) * kSlices * kStepsPerSlice - 3, spec.limits.k);
  const int64_t square = std::min({side, spec.limits.m, spec.limits.n});
  return {mirrors ? square : side, mirrors ? square : side, k, 2};
}

Variant withData(const char* name, const KernelSpec& spec, HardData data) {
  return {.name = name, .sizes = squareFor(spec, data.holder == Holder::mirrored), .hard = data};
}

Variants hardVariants(const KernelSpec& spec, uint64_t seed) {
  Variants variants;
  const auto line = [&] { return static_cast<int64_t>(variants.size() * 37 + seed * 11); };
  for (size_t index = 0; index < kDataKindNames.size(); ++index) {
    const Holder holder = (index + seed) % 2 == 0 ? Holder::a : Holder::b;
    variants.push_back(
        withData("hard", spec, {static_cast<DataKind>(index), holder, line(), line(), seed}));
  }

  // Where a slice begins and ends, warps meet the barriers before and after the main loop. These
  // slices end in the ring's first stage, which is the first to be given to the sums.
  for (const int steps : {1, spec.stages + 1}) {
    const int64_t slice = steps * stepOf(spec);
    for (const int64_t k : {slice + 1, 2 * slice - 1, kSlices * slice - 1}) {
      for (const Holder holder : {Holder::a, Holder::b}) {
        const DataKind kind = (k + seed) % 3 == 0 ? DataKind::loneNonFinite : DataKind::loneTiny;
        variants.push_back(withData("at a slice's end", spec, {kind, holder, line(), k, seed}));
        variants.back().sizes.k = kSlices * slice;
      }
    }
  }

  for (const DataKind kind : {DataKind::normal, DataKind::wide, DataKind::someTiny,
                              DataKind::loneTiny, DataKind::loneNonFinite}) {
    variants.push_back(withData("symmetric", spec, {kind, Holder::mirrored, line(), line(), seed}));
    if (variants.size() % 2 == 0) variants.back().scalars = Scalars::general;
  }

  if (isFp8(spec.input)) {
    variants.push_back(
        withData("coarser scales", spec, {DataKind::wide, Holder::b, line(), 0, seed}));
    variants.back().scales = Fp8Scales::perTensor;
  }

  // Whole tiles and ragged ones are stored in different ways, which must round alike.
  for (const Scalars scalars : {Scalars::alphaOnly, Scalars::general}) {
    for (const Activation activation : {Activation::none, Activation::gelu}) {
      Variant& variant = variants.emplace_back(withData("epilogue", spec, {.seed = seed}));
      variant.scalars = scalars;
      variant.bias = BiasKind::perRow;
      variant.activation = activation;
    }
  }
  return variants;
}

// A last panel that is smaller must add its slices as the others do.
Variant inUnequalPanels(const KernelSpec& spec) {
  constexpr int kManySlices = 37;
  return {.name = "split in panels",
          .sizes = {770, 20, kManySlices * stepOf(spec) - 3},
          .a = Placement::odd,
          .hard = HardData{},
          .inPanels = true,
          .reduction = Reduction::twoPass,
          .splitK = kManySlices};
}

Variant reducedBy(Reduction reduction, Variant variant) {
  variant.reduction = reduction;
  variant.splitK = reduction == Reduction::none ? 1 : kSlices;
  return variant;
}

}  // namespace

std::vector<Case> hardCasesFor(int kernel, const DeviceInfo& device) {
  const KernelSpec& spec = kernelSpecs()[kernel];
  Variants variants;
  for (const Reduction reduction : {Reduction::none, Reduction::cluster, Reduction::twoPass}) {
    for (const Variant& variant : hardVariants(spec, 3 * kernel + static_cast<int>(reduction))) {
      variants.push_back(reducedBy(reduction, variant));
    }
  }
  variants.push_back(inUnequalPanels(spec));
  return inTurn(variants, kernel, device);
}

std::vector<Case> protocolCasesFor(int kernel, const DeviceInfo& device) {
  const KernelSpec& spec = kernelSpecs()[kernel];
  if (!isChecked(spec)) return {};
  if (spec.solves) {
    std::vector<Case> cases = solveCasesFor(kernel, device);
    std::erase_if(cases,
                  [](const Case& c) { return c.variant.name != std::string_view("one block"); });
    return cases;
  }
  const int64_t lastOfSlice = stepOf(spec) - 1;
  const auto lone = [&](Holder holder) {
    return withData("protocol", spec, {DataKind::loneTiny, holder, 20, lastOfSlice});
  };
  Variant lapping = lone(Holder::b);
  lapping.sizes.k = (spec.stages + 1) * stepOf(spec);
  lapping.sizes.batch = 1;
  Variant fused = lone(Holder::a);
  fused.sizes.k = stepOf(spec);
  fused.sizes.batch = 1;
  fused.scalars = Scalars::general;
  fused.bias = BiasKind::perColumn;
  Variant sliced = lone(Holder::a);
  sliced.sizes = {spec.tile.m, spec.tile.n, kSlices * stepOf(spec)};
  Variant manySlices = reducedBy(Reduction::twoPass, lone(Holder::a));
  manySlices.splitK = 18;
  manySlices.sizes = {4, 2, manySlices.splitK * stepOf(spec)};
  manySlices.a = Placement::odd;
  std::vector<Case> cases =
      inTurn({lapping, fused, reducedBy(Reduction::cluster, sliced), manySlices}, kernel, device);
  if (isPacked(spec.arithmetic) && !spec.persistent) {
    // The guard refuses these in crowds, for which the block's fallback borrows the ring.
    Variant crowded = lapping;
    crowded.hard->kind = DataKind::graded;
    std::ranges::copy(inTurn({crowded}, kernel, device), std::back_inserter(cases));
  }
  // The first form has the output type whose C comes through the ring.
  Variant adding = fused;
  adding.bias = BiasKind::none;
  if (spec.persistent && spec.form == Form::real) {
    // On two SMs, each block is dealt more tiles than its deck has slots.
    Variant dealt = lapping;
    dealt.sizes.m = 16;
    dealt.sizes.n = int64_t{20} * spec.blocksPerSm * spec.tile.n;
    std::ranges::copy(inTurn({dealt}, kernel, device), std::back_inserter(cases));
  }
  // The shortcuts need that type too, and whole packs.
  Variant addingPacks = adding;
  addingPacks.sizes.m = adding.sizes.m / 8 * 8;
  for (const Variant& variant : {adding, addingPacks, reducedBy(Reduction::cluster, sliced)}) {
    std::ranges::copy(inTurn({variant}, kernel, device), std::back_inserter(cases));
  }
  return cases;
}

}  // namespace switchblas::checker
