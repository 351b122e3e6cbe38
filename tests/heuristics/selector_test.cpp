#include "heuristics/selector.hpp"

#include "core/legality.hpp"
#include "core/typical_call.hpp"
#include "heuristics/decide.hpp"
#include "heuristics/handicap.hpp"
#include "heuristics/ranker.hpp"
#include "kernels/catalogue.hpp"
#include "tests/heuristics/fixtures.hpp"
#include "tests/support/catch.hpp"

namespace switchblas::test {
namespace {

constexpr const char* kWide = "sm90_hopper_bf16_tn_128x256x64_s4";
constexpr const char* kSquare = "sm90_hopper_bf16_tn_128x128x64_s4";
constexpr const char* kPortable = "sm80_portable_bf16_tn_64x64x32_s4";

Problem cube(int64_t side) { return shapeOf("bf16", Layout::tn, side, side, side); }

const KernelSpec& specOf(const Choice& choice) {
  return madeUpSpecs()[static_cast<size_t>(choice.plan.kernel)];
}

Table tableOf(const TableRow& row, const char* kernel) {
  Table table{h100()};
  table.put(row, kernel);
  return table;
}

std::shared_ptr<const Table> shared(Table table) {
  return std::make_shared<Table>(std::move(table));
}

Choice choose(const Problem& problem, SelectorOptions options = {.shipped = {}},
              const DeviceInfo& device = h100()) {
  return Selector(madeUpSpecs(), device, std::move(options)).choose(problem).value();
}

// What a table of `count` measured winners looks like to the selector.
Table tableOfChoices(int count) {
  std::mt19937_64 random(5);
  const Selector selector(madeUpSpecs(), h100(), {.shipped = {}});
  Table table{h100()};
  while (std::ssize(table.rows) < count) {
    const Problem problem = anyProblem(random);
    const Choice choice = selector.choose(problem).value();
    table.put({problem, choice.plan}, specOf(choice).name);
  }
  return table;
}

TEST_CASE("the order of choice is forced, user, shipped, neighbour, model", "[selector]") {
  const Table shipped = tableOf({cube(4096)}, kSquare);
  SelectorOptions options{.forcedKernel = findKernel(madeUpSpecs(), kPortable),
                          .userTable = shared(tableOf({cube(4096)}, kWide)),
                          .shipped = {&shipped, 1}};
  const auto chosen = [&options](const Problem& problem) {
    const Choice choice = choose(problem, options);
    return std::string(nameOf(choice.source)) + " " + specOf(choice).name;
  };
  CHECK(chosen(cube(4096)) == std::string("forced ") + kPortable);
  options.forcedKernel = findKernel(madeUpSpecs(), "sm80_any_f64_32x8x1");
  CHECK(chosen(cube(4096)) == std::string("user_table ") + kWide);
  options.userTable.reset();
  CHECK(chosen(cube(4096)) == std::string("table ") + kSquare);
  CHECK(chosen(cube(128)).starts_with("model "));
  CHECK(chosen(shapeOf("f16", Layout::tn, 4096, 4096, 4096)) ==
        "neighbour sm90_hopper_f16_tn_128x128x64_s4");
}

TEST_CASE("a row serves with any epilogue, unless that has its own", "[selector]") {
  Problem withC = cube(4096);
  withC.readsC = true;
  Problem withBias = withC;
  withBias.epilogue = EpilogueKind::bias;
  Table table = tableOf({cube(4096)}, kSquare);
  table.put({withC}, kPortable);
  const SelectorOptions options{.shipped = {&table, 1}};
  CHECK(specOf(choose(cube(4096), options)).name == kSquare);
  CHECK(specOf(choose(withC, options)).name == kPortable);
  CHECK(specOf(choose(withBias, options)).name == kSquare);
  CHECK(choose(withBias, options).source == Source::shippedTable);
  CHECK(choose(cube(4088), options).source == Source::model);
}

TEST_CASE("a row serves under any scratch limit that its plan fits", "[selector]") {
  Problem problem = shapeOf("bf16", Layout::tn, 128, 128, 65536);
  const SelectorOptions options{
      .userTable = shared(tableOf({problem, {0, 16, Reduction::twoPass}}, kSquare))};
  problem.scratchLimit = 1 << 20;
  CHECK(choose(problem, options).source == Source::userTable);
  problem.scratchLimit = 0;
  CHECK(choose(problem, options).source != Source::userTable);
  CHECK(choose(problem, options).scratch.bytes() == 0);
}

TEST_CASE("a neighbour that differs only in how odd it is gives its whole plan", "[selector]") {
  Problem problem = cube(4095);
  const Plan plan{*findKernel(madeUpSpecs(), kSquare), 1, Reduction::none, 3};
  const Table table = tableOf({problem, plan}, kSquare);
  problem.alignA = 8;
  CHECK(choose(problem, {.shipped = {&table, 1}}).plan == plan);
}

TEST_CASE("unknown and illegal rows are skipped with one warning", "[selector]") {
  Table table = tableOf({cube(64)}, "gone");
  table.put({cube(128)}, "sm80_any_f64_32x8x1");
  table.put({cube(256), {0, 100, Reduction::cluster}}, kSquare);
  table.put({cube(512)}, kSquare);
  std::vector<std::string> warnings;
  const Selector selector(madeUpSpecs(), h100(), {{}, shared(table), [&](const std::string& text) {
                                                    warnings.push_back(text);
                                                  }});
  for (const int side : {64, 128, 256, 512}) {
    CHECK((selector.choose(cube(side))->source == Source::userTable) == (side == 512));
  }
  REQUIRE(warnings.size() == 1);
  CHECK(mentions(warnings[0], "skipping 3 of the table's 4 rows"));
  CHECK(mentions(warnings[0], "64x64x64 names gone (unknown kernel)"));
}

TEST_CASE("A forecast must promise a lead, and a larger one for a short call", "[selector]") {
  const auto isServed = [](int64_t side, float forecast) {
    Table table{.device = h100(), .forecaster = std::vector<float>(ranker::kWeights)};
    table.forecaster[ranker::kThirdLayer] = std::log(forecast);
    const Selector selector(madeUpSpecs(), h100(), {.shipped = {&table, 1}});
    return decide({cube(side)}, selector, false).whyCublas == nullptr;
  };
  CHECK(!isServed(4096, 1.01F));
  CHECK(isServed(4096, 0.98F));
  CHECK(!isServed(64, 0.98F));
  CHECK(isServed(64, 0.8F));
}

TEST_CASE("A forecast is the mean of its networks", "[selector]") {
  std::vector<float> weights(2 * ranker::kWeights);
  weights[ranker::kThirdLayer] = 0.25F;
  weights[ranker::kWeights + ranker::kThirdLayer] = -0.75F;
  CHECK(ranker::forecastOf(weights, {}) == -0.25F);
}

TEST_CASE("Pointer arrays that may list X Xt go to cuBLAS only if that pays for the passes",
          "[selector]") {
  const auto isServed = [](float microseconds, Layout layout) {
    Problem problem = shapeOf("tf32", layout, 512, 512, 512);
    problem.batch = 4;
    problem.pointerArrays = true;
    const Plan plan = Selector(madeUpSpecs(), h100(), {.shipped = {}}).choose(problem).value().plan;
    const Table table = tableOf({problem, plan, 1.25F * microseconds, microseconds},
                                madeUpSpecs()[static_cast<size_t>(plan.kernel)].name.c_str());
    const Selector selector(madeUpSpecs(), h100(), {.shipped = {&table, 1}});
    return decide({problem}, selector, false).whyCublas == nullptr;
  };
  CHECK(!isServed(4, Layout::nn));
  CHECK(isServed(4, Layout::tn));
  CHECK(!isServed(40, Layout::tn));
}

TEST_CASE("cuBLAS is advised where it measured clearly faster, or nothing was measured",
          "[selector]") {
  Table table = tableOf({cube(512), {}, 10.2F, 10}, kPortable);
  table.put({cube(1024), {}, 11, 10}, kPortable);
  const SelectorOptions shipped{.shipped = {&table, 1}};
  const auto whyCublas = [](int64_t side, SelectorOptions options,
                            const DeviceInfo& device = h100()) {
    const Selector selector(madeUpSpecs(), device, std::move(options));
    const char* const why = decide({cube(side)}, selector, false).whyCublas;
    return std::string(why == nullptr ? "" : why);
  };
  CHECK(whyCublas(512, shipped) == "");
  CHECK(whyCublas(512, {.userTable = shared(table)}) == "cuBLAS measured faster");
  CHECK(whyCublas(1024, shipped) == "cuBLAS measured faster");
  // The worse of two rows counts, and one row alone is too few.
  CHECK(whyCublas(520, shipped) == "cuBLAS is expected to be faster");
  CHECK(whyCublas(2048, shipped) == "");
  CHECK(whyCublas(1024, shipped, *describedDevice("h100-pcie")) == "");

  Table losing = table;
  for (const int side : {1040, 1056, 1072}) losing.put({cube(side), {}, 11, 10}, kPortable);
  CHECK(whyCublas(1032, {.shipped = {&losing, 1}}) == "cuBLAS is expected to be faster");
  CHECK(whyCublas(4096, {.shipped = {&losing, 1}}) == "");

  const DeviceInfo a100 = *describedDevice("a100");
  std::string warning;
  SelectorOptions user{{}, shared(table), [&](const std::string& text) { warning = text; }, {}};
  CHECK(whyCublas(512, user, a100).starts_with("no table for this GPU"));
  CHECK(mentions(warning, "tuned on sm_90"));
  user.userTable = shared({a100});
  CHECK(whyCublas(512, user, a100) == "");
}

TEST_CASE("a complex call is served only where the rows around it all won", "[selector]") {
  const auto complex = [](int64_t side, Layout layout = Layout::tn) {
    Problem problem = shapeOf("f64", layout, side, side, side);
    problem.form = Form::complex;
    return problem;
  };
  Table table{h100()};
  const auto measure = [&](int64_t side, float microseconds) {
    const Plan byProducts{.kernel = kByProducts, .method = MethodId::complex};
    table.put({complex(side), byProducts, microseconds, 10}, "");
  };
  const auto isServed = [&](const Problem& problem, const DeviceInfo& device = h100()) {
    const Selector selector(madeUpSpecs(), device, {.shipped = {&table, 1}});
    return decide(TypicalCall(problem).call(), selector, false).whyCublas == nullptr;
  };
  for (const int side : {1024, 1536, 2048}) measure(side, 5);
  CHECK(isServed(complex(1024)));
  CHECK(!isServed(complex(1280)));

  measure(3072, 5);
  CHECK(isServed(complex(1280)));
  CHECK(isServed(complex(1280, Layout::nn)));
  CHECK(isServed(complex(1280), *describedDevice("h100-pcie")));
  CHECK(!isServed(complex(64)));

  measure(1100, 12);
  CHECK(!isServed(complex(1280)));
}

TEST_CASE("the unfitted model makes sensible choices", "[selector]") {
  const Choice large = choose(cube(8192));
  CHECK(specOf(large).tile.m * specOf(large).tile.n >= 128 * 192);
  CHECK(choose(shapeOf("bf16", Layout::tn, 64, 64, 65536)).plan.splitK >= 8);
  CHECK(choose(shapeOf("f32", Layout::nn, 4, 4, 4, 100000)).plan.kernel ==
        findKernel(madeUpSpecs(), "sm80_packed_f32_4x4x4"));
  CHECK(choose(cube(128)).scratch.bytes() == 0);
  // A repack pays when the product dwarfs it, and not when A is read only once.
  CHECK(choose(cube(4097)).scratch.copyBytesA > 0);
  CHECK(choose(shapeOf("bf16", Layout::tn, 32000, 16, 4097)).scratch.copyBytesA == 0);
  Problem deep = shapeOf("f32", Layout::tn, 768, 768, 65536);
  deep.precision = Precision::native;
  CHECK(choose(deep).plan.splitK > 1);
}

TEST_CASE("every choice is legal on every device", "[selector]") {
  const std::span<const KernelSpec> specs =
      GENERATE(as<std::span<const KernelSpec>>(), madeUpSpecs(), kernelSpecs());
  const auto table = shared(tableOfChoices(500));
  std::mt19937_64 random(1);
  for (const std::string& name : describedDeviceNames()) {
    const DeviceInfo device = *describedDevice(name);
    const Selector selector(specs, device, {.userTable = table});
    for (int trial = 0; trial < 1500; ++trial) {
      const Problem problem = anyProblem(random);
      CAPTURE(name, toString(problem), problem.scratchLimit);
      const Choice choice = selector.choose(problem).value();
      REQUIRE(
          supports(specs[static_cast<size_t>(choice.plan.kernel)], choice.plan, problem, device));
      REQUIRE(choice.scratch.bytes() <= problem.scratchLimit);
    }
  }
}

TEST_CASE("the search's pruning loses no plan that the model prefers", "[selector]") {
  const DeviceInfo device = h100();
  const PlanSearch search(madeUpSpecs(), device, {});
  std::mt19937_64 random(2);
  for (int trial = 0; trial < 1000; ++trial) {
    Problem problem = anyProblem(random);
    if (problem.input == DataType::f32) problem.precision = Precision::tf32;
    CAPTURE(toString(problem));
    const std::vector<Candidate> all = search.all(problem);
    const auto chosen = std::ranges::find(all, search.best(problem).value().plan, &Candidate::plan);
    REQUIRE(chosen != all.end());
    const auto charged = [&problem](const Candidate& each) {
      return each.microseconds *
             handicapOf(madeUpSpecs()[static_cast<size_t>(each.plan.kernel)], problem);
    };
    REQUIRE(charged(*chosen) <=
            charged(std::ranges::min(all, {}, charged)) + 2.2 * kExtraLaunchMicroseconds);
  }
}

TEST_CASE("odd 16-bit inputs get short sums when the result is f32", "[selector]") {
  const DeviceInfo device = h100();
  const PlanSearch search(madeUpSpecs(), device, {});
  Problem problem = shapeOf("bf16", Layout::tn, 1024, 1997, 2049);
  REQUIRE(search.best(problem).value().plan.splitK < 3);
  problem.output = DataType::f32;
  CHECK(search.best(problem).value().plan.splitK >= 3);
}

}  // namespace
}  // namespace switchblas::test
