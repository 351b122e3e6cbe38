#include "tools/checker/cases.hpp"

#include <algorithm>
#include <tuple>

#include "core/legality.hpp"
#include "core/schedule.hpp"
#include "core/scratch_layout.hpp"
#include "kernels/catalogue.hpp"
#include "methods/methods.hpp"

namespace switchblas::checker {
namespace {

using enum Placement;
using enum Scalars;

constexpr int kGuardGrain = 1024;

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
    return {down * rows() - spec_.tile.m / 4, across * columns() - spec_.tile.n / 4, k,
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
    for (Variant variant :
         {Variant{"split", g.ragged(steps, 1)}, Variant{.name = "split, odd D, beta, bias",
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
           .splitK = 3}};
}

Storage store(Extent extent, DataType type, Placement placement, const Problem& problem) {
  const int parts = harness::partsIn(problem);
  const int size = parts * sizeOf(type);
  const int grain = kFullAlignment / size;
  const bool isOdd = placement == odd || placement == backwards;
  int64_t ld = isOdd ? (extent.rows + 1) | 1 : roundUp(extent.rows + 1, grain);
  if (placement == tight) ld = extent.rows;
  int64_t stride = ld * extent.columns + (placement == tight ? 0 : grain);
  if (isOdd || placement == oddBatch) stride |= 1;

  const int64_t guard = roundUp(2 * ld + 1, kGuardGrain);
  Storage storage{.first = guard + (isOdd ? 1 : 0),
                  .ld = placement == oneColumn ? 0 : ld,
                  .batchStride = placement == shared ? 0 : stride,
                  .bytes = roundUp(2 * guard + stride * problem.batch, kFullAlignment) * size,
                  .parts = parts};
  if (placement == backwards && extent.rows == 1) {
    storage.first += (extent.columns - 1) * ld;
    storage.ld = -ld;
  }
  return storage;
}

// Gives the problem the kernel's FP8 mode, and the nearest sizes that the mode takes.
void enterFp8Mode(Problem& problem, Fp8Mode mode) {
  const int grain = mode == Fp8Mode::output ? kFullAlignment : 4;
  if (mode != Fp8Mode::output || problem.m == problem.n) problem.n = roundUp(problem.n, grain);
  problem.m = roundUp(problem.m, grain);
  problem.batch = 1;
  if (mode == Fp8Mode::output) {
    problem.fp8Output = Fp8Format::e4m3;
  } else {
    problem.scaling = mode == Fp8Mode::squaresOfB ? Scaling::squaresOfB : Scaling::blocks;
  }
}

// Between them, a kernel's variants and forms take both of A's block scales and both FP8 formats.
void fitFp8Mode(Variant& variant, Problem& p) {
  if (p.scaling == Scaling::blocks && variant.scales != Fp8Scales::vectors) {
    p.scaling = Scaling::squaresOfA;
  }
  if (p.fp8Output == Fp8Format::none) return;
  if (p.input != DataType::e4m3 && p.output == DataType::f16) p.fp8Output = Fp8Format::e5m2;
  if (variant.scales == Fp8Scales::vectors) variant.scales = Fp8Scales::perTensor;
  variant.c = variant.c.value_or(padded);
}

// Only cuBLASLt has these, and it serves real GEMMs alone.
void dropLtExtras(Variant& variant) {
  variant.c.reset();
  variant.bias = BiasKind::none;
  variant.activation = Activation::none;
}

void fitSolve(Variant& variant, const Problem& p) {
  const bool isLeft = p.side == Side::left;
  (isLeft ? variant.b : variant.a) = variant.d;
  variant.uniformData = true;
  if (variant.hard) variant.hard->holder = isLeft ? Holder::b : Holder::a;
  if (variant.scalars == general) variant.scalars = alphaOnly;
}

// Methods other than the direct one go by what normalise() notes in the problem.
void fitOperation(Variant& variant, Problem& p) {
  if (p.operation == Operation::gemm && p.form != Form::complex) return;
  if (p.form == Form::complex || !isGemm(p.operation)) dropLtExtras(variant);
  if (p.operation == Operation::trsm) return fitSolve(variant, p);
  if (p.form == Form::complex && isGemm(p.operation)) {
    p.conjugated = conjugatedOf(conjugatesA(variant.conjugates) && transposesA(p.layout),
                                conjugatesB(variant.conjugates) && transposesB(p.layout));
  }
  p.readsC = variant.scalars >= general;
  p.epilogue = epilogueOf(variant.bias != BiasKind::none, variant.activation);
  if (isFp8(p.input) && variant.scales == Fp8Scales::vectors) p.scaling = Scaling::vector;
  variant.bIsA |= p.operation == Operation::gram;
  if (!variant.bIsA) return;
  variant.b = variant.a;
  if (!variant.hard) return;
  variant.hard->holder = Holder::mirrored;
  if (!canMirror(variant.hard->kind)) variant.hard->kind = DataKind::wide;
}

// A method may multiply alpha into A, which at the ends of the range loses more than a sum does.
harness::ImaginaryParts imaginaryPartsOf(const Variant& variant, const Problem& p) {
  if (p.form != Form::complex || variant.scalars == plain) return {};
  const bool isHerk = harness::isHerk(p);
  const bool hasAlpha = variant.scalars != zeroAlphaOnDevice && !(isHerk && variant.bIsA) &&
                        (!variant.hard || variant.hard->kind == DataKind::normal);
  const bool hasBeta =
      variant.scalars != alphaOnly && variant.scalars != zeroBetaOnDevice && !isHerk;
  return {hasAlpha ? 1.0 : 0.0, hasBeta ? -2.0 : 0.0};
}

// Makes each matrix of the batch a group, if a grouped call can say the same in one launch.
bool turnIntoGroups(Case& made) {
  Variant& variant = made.variant;
  Problem& p = made.problem;
  const bool isAligned = std::min(p.alignA, p.alignB) == kFullAlignment &&
                         (made.a.ld | made.b.ld) * sizeOf(p.input) % kFullAlignment == 0;
  p.form = Form::grouped;
  p.pointerArrays = variant.pointerArrays = true;
  return isAligned && !variant.c && variant.scalars < onDevice && variant.bias == BiasKind::none;
}

}  // namespace

std::vector<std::pair<Layout, DataType>> formsOf(const KernelSpec& spec) {
  std::vector<DataType> outputs{spec.input == DataType::i8 ? DataType::i32 : spec.input};
  if (isFp8(spec.input)) outputs = {DataType::bf16, DataType::f16};
  if (spec.form == Form::grouped) outputs.push_back(spec.secondInput.value());
  if (sizeOf(spec.input) <= 2 && spec.fp8Mode != Fp8Mode::output) outputs.push_back(DataType::f32);
  std::vector<std::pair<Layout, DataType>> forms;
  for (const Layout layout : {Layout::nn, Layout::nt, Layout::tn, Layout::tt}) {
    if (spec.layout.value_or(layout) != layout) continue;
    for (const DataType output : outputs) forms.emplace_back(layout, output);
  }
  return forms;
}

Matrix Storage::in(const void* buffer, DataType type) const {
  return {static_cast<const char*>(buffer) + first * parts * sizeOf(type), ld, batchStride};
}

Case makeCase(Variant variant, Problem p, int kernel) {
  if (p.output == DataType::i32) variant.bias = BiasKind::none;
  if (p.output == DataType::f64 || p.output == DataType::i32) variant.activation = Activation::none;
  if (variant.scalars == halvesOnDevice && p.output != DataType::f16) variant.scalars = onDevice;
  p.pointerArrays = variant.pointerArrays;
  fitFp8Mode(variant, p);
  fitOperation(variant, p);
  if (std::optional<HardData>& hard = variant.hard) {
    variant.uniformData = true;
    const bool isOneType = p.input != DataType::e4m3E5m2 && p.input != DataType::e5m2E4m3;
    const bool hasSquares = p.scaling == Scaling::squaresOfA || p.scaling == Scaling::squaresOfB;
    const bool mirrors = p.m == p.n && isOneType && !hasSquares && canMirror(hard->kind);
    if (hard->holder == Holder::mirrored && !mirrors) hard->holder = Holder::a;
    hard->loneLine %= hard->holder == Holder::b ? p.n : p.m;
    hard->loneK %= std::max<int64_t>(1, harness::partsIn(p) * p.k);
  }
  Case result{
      .variant = variant,
      .problem = p,
      .plan = {kernel, variant.splitK, variant.reduction, variant.band,
               kernel == kByProducts ? MethodId::symmetric : methodOf(kernelSpecs()[kernel])},
      .a = store(storedA(p), p.input, variant.a, p),
      .b = store(storedB(p), p.input, variant.b, p),
      .c = store(storedC(p), p.output, variant.c.value_or(variant.d), p),
      .d = store(storedC(p), typeOfD(p), variant.d, p),
      .imaginary = imaginaryPartsOf(variant, p)};
  const auto atOrigin = [](const Storage& storage) {
    return Matrix{.ld = storage.ld, .batchStride = storage.batchStride, .offset = storage.first};
  };
  setAlignments(result.problem,
                {atOrigin(result.a), atOrigin(result.b), atOrigin(result.c), atOrigin(result.d)});
  return result;
}

Problem problemFor(const KernelSpec& spec, Sizes sizes) {
  Problem problem{.m = std::min(sizes.m, spec.limits.m),
                  .n = std::min(sizes.n, spec.limits.n),
                  .k = std::min(sizes.k, spec.limits.k),
                  .batch = sizes.batch,
                  .layout = spec.layout.value_or(isFp8(spec.input) ? Layout::tn : Layout::nn)};
  setShapeType(problem, roundsToTf32(spec.arithmetic) ? "tf32" : nameOf(spec.input));
  if (spec.arithmetic == Arithmetic::fastSums) problem.precision = Precision::fastSums;
  if (spec.form == Form::complex) problem.form = Form::complex;
  if (spec.fp8Mode != Fp8Mode::plain) enterFp8Mode(problem, spec.fp8Mode);
  setTightAlignments(problem);
  return problem;
}

std::optional<Case> legalCase(const Variant& variant, std::pair<Layout, DataType> form, int kernel,
                              const DeviceInfo& device, Operation operation) {
  const KernelSpec& spec = kernelSpecs()[kernel];
  Problem problem = problemFor(spec, variant.sizes);
  problem.operation = operation;
  std::tie(problem.layout, problem.output) = form;
  if (problem.output == spec.secondInput) problem.input = problem.output;
  Case made = makeCase(variant, problem, kernel);
  if (spec.form == Form::grouped && !turnIntoGroups(made)) return std::nullopt;
  if (variant.inPanels) {
    const auto layout = layOutScratch(made.problem, spec, made.plan);
    if (!layout || layout->bytes() == 0) return std::nullopt;
    made.problem.scratchLimit = layout->bytes() / 2;
  }
  return supports(spec, made.plan, made.problem, device) ? std::optional(made) : std::nullopt;
}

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

std::string describeData(const Variant& variant) {
  if (!variant.hard) return variant.name;
  constexpr std::array kHolders{" in A", " in B", ", times its transpose"};
  return std::string(variant.name) + ": " + std::string(nameOfKind(variant.hard->kind)) +
         kHolders.at(static_cast<size_t>(variant.hard->holder));
}

std::string toString(const Case& testCase) {
  const Plan& plan = testCase.plan;
  return toString(testCase.problem) + " | " + std::string(nameOf(plan.reduction)) + "/" +
         std::to_string(plan.splitK) + " | " + describeData(testCase.variant);
}

}  // namespace switchblas::checker
