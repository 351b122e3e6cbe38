#include "tools/tuner/campaign.hpp"

#include <set>

#include "core/legality.hpp"
#include "core/typical_call.hpp"
#include "heuristics/decide.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/temporary_folder.hpp"
#include "tests/tuner/simulated_gpu.hpp"
#include "tools/tuner/fit_table.hpp"
#include "tools/tuner/sampler.hpp"

namespace switchblas::test {
namespace {

using namespace tuner;

const harness::Shape kDecode{"decode", shapeOf("bf16", Layout::tn, 4096, 16, 4096)};

struct Tuning {
  Outcome run(const std::vector<harness::Shape>& shapes) {
    gpu.seconds = 0;
    return runCampaign(campaign, shapes, gpu);
  }
  size_t rows() const { return loadTable(campaign.tablePath)->rows.size(); }

  TemporaryFolder folder;
  SimulatedGpu gpu;
  Campaign campaign{.specs = madeUpSpecs(),
                    .device = h100(),
                    .tablePath = folder / "table.json",
                    .timingsPath = folder / "timings.csv",
                    .command = "tune",
                    .secondsSpent = [this] { return gpu.seconds; },
                    .report = [](const std::string&) {}};
};

TEST_CASE("the tuner finds a winner that the model ranks low", "[tuner]") {
  SimulatedGpu gpu;
  const std::vector<Candidate> all = gpu.selector.rank(kDecode.problem, 1000);
  const int outsider = *findKernel(madeUpSpecs(), "sm80_portable_bf16_tn_128x128x32_s4");
  gpu.hidden["sm80_portable_bf16_tn_128x128x32_s4"].values.fill(0.3F);
  const ShapeTimings result = gpu.contest(kDecode);
  CHECK(all.front().plan.kernel != outsider);
  CHECK(result.timings.front().plan.kernel == outsider);
  CHECK(result.cublasMicroseconds == SimulatedGpu::kCublasMicroseconds);
  for (const Candidate& candidate : all) {
    const bool wasTimed = std::ranges::count(gpu.timed, candidate.plan) > 0;
    if (candidate.microseconds > 10 * all.front().microseconds) REQUIRE_FALSE(wasTimed);
    REQUIRE(result.timings.front().microseconds <=
            gpu.truth(kDecode.problem, candidate.plan) + kExtraLaunchMicroseconds);
  }
}

TEST_CASE("the tuner keeps to its breadth and leaves out skipped kernels", "[tuner]") {
  SimulatedGpu gpu;
  const ShapeTimings result = gpu.contest(kDecode, {.candidates = 4, .skip = "*hopper*"});
  CHECK(result.timings.size() <= 6);
  for (const Plan& plan : gpu.timed)
    CHECK(madeUpSpecs()[static_cast<size_t>(plan.kernel)].family != "hopper");
  CHECK(mentions(failureOf([&] { gpu.contest(kDecode, {.skip = "*"}); }), "no kernel serves it"));
}

TEST_CASE("only the finals of long calls run at sustained power", "[tuner]") {
  const auto extraSeconds = [](const harness::Shape& shape) {
    SimulatedGpu sustained;
    SimulatedGpu inBursts;
    sustained.contest(shape);
    inBursts.contest(shape, {.isThorough = false});
    return sustained.seconds - inBursts.seconds;
  };
  // A short call's only extra is its warm race, and one of middling length has none.
  CHECK(extraSeconds(kDecode) < 0.02);
  CHECK(extraSeconds({"decode", shapeOf("bf16", Layout::tn, 28672, 16, 4096)}) == 0);
  CHECK(extraSeconds({"large", shapeOf("bf16", Layout::tn, 8192, 4096, 4096)}) > 0.05);
}

TEST_CASE("of plans that tie on cold operands, the one that is fastest in L2 wins", "[tuner]") {
  struct WarmFavourite final : Stopwatch {
    std::optional<Plan> favourite;
    double itsColdTime = 0;
    double ofCublas = 0;
    void prepare(const Problem&, const Chooser&) override {}
    std::vector<Reading> time(std::span<const Burst> bursts, int) override {
      if (!favourite) favourite = bursts[1].plan;
      std::vector<Reading> readings;
      for (const Burst& burst : bursts) {
        const double ofOthers = burst.plan ? 20 : ofCublas;
        const double ofFavourite = burst.isWarm ? 10 : itsColdTime;
        readings.push_back({burst.plan == favourite ? ofFavourite : ofOthers});
      }
      return readings;
    }
    Inaccuracy inaccuracyOf(const Plan&) override { return {}; }
    void checkHealth() override {}
  } stopwatch;
  stopwatch.itsColdTime = GENERATE(20.5, 22.0);
  stopwatch.ofCublas = GENERATE(20.2, 30.0);
  const Selector selector(madeUpSpecs(), h100(), {.shipped = {}});
  const Timing winner =
      Contest{madeUpSpecs(), selector.device(), selector, stopwatch, {.candidates = 4}}
          .run(kDecode)
          .timings.front();
  const bool ties = stopwatch.itsColdTime < std::min(21.0, stopwatch.ofCublas);
  CHECK((winner.plan == stopwatch.favourite) == ties);
  CHECK(winner.microseconds == (ties ? stopwatch.itsColdTime : 20));
}

// Some kernels take 100 µs, and all others `ofOthers`.
struct Favouring final : Stopwatch {
  explicit Favouring(bool (*test)(const KernelSpec&)) : isFavourite(test) {}

  bool favours(const std::optional<Plan>& plan) const {
    return plan && isFavourite(madeUpSpecs()[static_cast<size_t>(plan->kernel)]);
  }
  void prepare(const Problem&, const Chooser&) override {}
  std::vector<Reading> time(std::span<const Burst> bursts, int) override {
    std::vector<Reading> readings;
    for (const Burst& burst : bursts) readings.push_back({favours(burst.plan) ? 100 : ofOthers});
    return readings;
  }
  Inaccuracy inaccuracyOf(const Plan&) override { return {}; }
  void checkHealth() override {}

  bool (*isFavourite)(const KernelSpec&);
  double ofOthers = 0;
};

TEST_CASE("TF32 wins only where it is a tenth faster than FP32", "[tuner]") {
  Favouring stopwatch([](const KernelSpec& spec) { return spec.arithmetic == Arithmetic::tf32; });
  stopwatch.ofOthers = GENERATE(109.0, 111.0);
  const Selector selector(madeUpSpecs(), h100(), {.shipped = {}});
  const ShapeTimings result = Contest{madeUpSpecs(), selector.device(), selector, stopwatch}.run(
      {"small", shapeOf("tf32", Layout::tn, 256, 256, 256)});
  CHECK(stopwatch.favours(result.timings.front().plan) == (stopwatch.ofOthers > 110));
}

TEST_CASE("a small tile wins a large 16-bit call only if it is a tenth faster", "[tuner]") {
  Favouring stopwatch(
      [](const KernelSpec& spec) { return spec.name == "sm90_hopper_bf16_tn_128x128x64_s4"; });
  stopwatch.ofOthers = GENERATE(109.0, 111.0);
  const int64_t tokens = GENERATE(512, 4096);
  const Selector selector(madeUpSpecs(), h100(), {.shipped = {}});
  const ShapeTimings result = Contest{madeUpSpecs(), selector.device(), selector, stopwatch}.run(
      {"prefill", shapeOf("bf16", Layout::tn, 8192, tokens, 4096)});
  CHECK(stopwatch.favours(result.timings.front().plan) ==
        (tokens == 512 || stopwatch.ofOthers > 110));
}

TEST_CASE_METHOD(Tuning, "a complex call is tuned after its products, and its row then decides",
                 "[tuner]") {
  const Problem real = shapeOf("f64", Layout::tn, 2048, 1024, 2048);
  Problem complex = shapeOf("f64", Layout::tn, 1024, 1024, 1024);
  complex.form = Form::complex;
  const auto whyCublas = [&](std::shared_ptr<const Table> table) {
    const Selector selector(madeUpSpecs(), h100(), {.userTable = std::move(table), .shipped = {}});
    const char* const why = decide(TypicalCall(complex).call(), selector, false).whyCublas;
    return std::string(why == nullptr ? "" : why);
  };
  CHECK(whyCublas(std::make_shared<Table>(Table{h100()})) ==
        "no call like it has been measured against cuBLAS");

  gpu.onPrepare = [&](const Problem& problem, const Chooser& chooser) {
    CHECK((chooser.choose(real).value().source == Source::userTable) == (problem == complex));
  };
  gpu.byProductsMicroseconds = GENERATE(50.0, 150.0);
  campaign.report = [](const std::string& fault) { FAIL_CHECK(fault); };
  REQUIRE(run({{"", complex}, {"", real}}).tuned.size() == 2);
  CHECK(whyCublas(loadTable(campaign.tablePath)) ==
        (gpu.byProductsMicroseconds < 100 ? "" : "cuBLAS measured faster"));

  const TimingsRead read = readTimings(std::array{campaign.timingsPath.string()}, madeUpSpecs());
  REQUIRE(read.shapes.size() == 2);
  CHECK(read.shapes.back().shape.problem == complex);
  CHECK(read.shapes.back().timings.front().plan ==
        Plan{.kernel = kByProducts, .method = MethodId::complex});
}

TEST_CASE_METHOD(Tuning,
                 "symmetric products and SYRK are raced, and get rows but no say in the fit",
                 "[tuner]") {
  const auto squareOf = [](Operation operation) {
    Problem problem = shapeOf("f32", Layout::tn, 2048, 2048, 2048);
    problem.operation = operation;
    return harness::Shape{"", problem};
  };
  std::vector<Operation> order;
  gpu.onPrepare = [&](const Problem& problem, const Chooser&) {
    order.push_back(problem.operation);
  };
  campaign.report = [](const std::string& fault) { FAIL_CHECK(fault); };
  campaign.rules.candidates = 2;
  gpu.byProductsMicroseconds = 1;
  using enum Operation;
  run({squareOf(syrk), squareOf(gram), squareOf(lowerTiles), squareOf(gemm)});
  CHECK(order == std::vector{lowerTiles, gemm, syrk, gram});

  const TimingsRead read = readTimings(std::array{campaign.timingsPath.string()}, madeUpSpecs());
  Table table{h100()};
  REQUIRE(addWinners(table, read.shapes, madeUpSpecs()) == 4);
  for (const Operation operation : {syrk, gram}) {
    const TableRow& row = table.rowsFor(squareOf(operation).problem).front();
    CHECK(row.plan.method == MethodId::symmetric);
    CHECK(row.cublasMicroseconds == SimulatedGpu::kCublasMicroseconds);
  }
  const std::vector<ShapeTimings> modelled = modelledOf(read.shapes, madeUpSpecs());
  REQUIRE(modelled.size() == 1);
  CHECK(modelled.front().shape.problem.operation == gemm);
}

TEST_CASE_METHOD(Tuning, "a timings file of release 0.1 is carried on", "[tuner][compatibility]") {
  std::ofstream(campaign.timingsPath)
      << "suite,type,layout,m,n,k,batch,output,precision,align_a,align_b,align_c,pointer_arrays,"
         "scratch_limit,card,sm,sm_count,shared_bytes_per_sm,l2_bytes,memory_gb_per_s,cublas_us,"
         "timings\n"
         "old,f64,NN,8,8,8,1,f64,standard,16,16,16,0,0,h100,90,132,233472,52428800,3352,4.00,"
         "sm80_any_f64_32x8x1/1/none/8=3.00\n";
  run({kDecode});
  const TimingsRead read = readTimings(std::array{campaign.timingsPath.string()}, madeUpSpecs());
  REQUIRE(read.shapes.size() == 2);
  CHECK(read.shapes.back().shape.problem == kDecode.problem);
}

TEST_CASE("a wrong or failing winner is reported and gives way", "[tuner]") {
  SimulatedGpu gpu;
  const int favourite = gpu.contest(kDecode).timings.front().plan.kernel;
  const bool wrong = GENERATE(true, false);
  (wrong ? gpu.wrongKernel : gpu.failingKernel) = favourite;
  CHECK(gpu.contest(kDecode).timings.front().plan.kernel != favourite);
  REQUIRE_FALSE(gpu.reports.empty());
  CHECK(mentions(gpu.reports.front(), madeUpSpecs()[static_cast<size_t>(favourite)].name));
  CHECK(mentions(gpu.reports.front(), wrong ? "garbage" : "no launch"));
}

TEST_CASE("the winner of a large shape tries other bands", "[tuner]") {
  SimulatedGpu gpu;
  gpu.luckyBand = 1;
  CHECK(gpu.contest({"large", shapeOf("bf16", Layout::nn, 8192, 8192, 1024)})
            .timings.front()
            .plan.band == 1);
}

TEST_CASE("tuning keeps to its budget, resumes and merges", "[tuner]") {
  Tuning tuning;
  const std::vector<harness::Shape> shapes = sampleShapes(60, 1);
  tuning.campaign.budgetSeconds = 0.1;
  const Outcome first = tuning.run(shapes);
  CHECK(first.left > 0);
  CHECK(first.tuned.size() + first.left == shapes.size());
  CHECK(tuning.gpu.seconds < 0.3);
  CHECK(tuning.rows() == first.tuned.size());

  tuning.campaign.budgetSeconds = 1000;
  const Outcome second = tuning.run(shapes);
  CHECK(second.known == first.tuned.size());
  CHECK(second.tuned.size() == first.left);
  CHECK(tuning.run({kDecode, kDecode, shapes.front()}).tuned.size() == 1);
  CHECK(tuning.rows() == 61);

  tuning.campaign.retune = true;
  CHECK(tuning.run({kDecode}).tuned.size() == 1);
  CHECK(tuning.rows() == 61);
  const std::array paths{tuning.campaign.timingsPath.string()};
  CHECK(readTimings(paths, madeUpSpecs()).shapes.size() == 61);
}

TEST_CASE("tuning saves as it goes, and when the GPU fails or the user interrupts", "[tuner]") {
  Tuning tuning;
  const std::vector<harness::Shape> shapes = sampleShapes(10, 1);
  tuning.gpu.fatalShape = 4;
  CHECK(mentions(failureOf([&] { tuning.run(shapes); }), "fell over"));
  CHECK(tuning.rows() == 3);

  tuning.gpu.fatalShape = 100;
  tuning.campaign.secondsSpent = [&tuning] { return 60.0 * tuning.gpu.shapes; };
  tuning.campaign.interrupted = [&tuning] { return tuning.rows() == 5; };
  CHECK(tuning.run(shapes).left == 5);
}

TEST_CASE("tuning leaves alone a file that is not its own", "[tuner]") {
  Tuning tuning;
  const std::string notes = "my notes\n";
  const auto& path =
      GENERATE(true, false) ? tuning.campaign.tablePath : tuning.campaign.timingsPath;
  std::ofstream(path) << notes;
  CHECK(mentions(failureOf([&] { tuning.run({kDecode}); }), path.string()));
  CHECK(std::filesystem::file_size(path) == notes.size());

  saveTable({*describedDevice("a100")}, tuning.campaign.tablePath);
  CHECK(mentions(failureOf([&] { tuning.run({kDecode}); }), "was tuned on a100 (sm_80, 108 SMs)"));
  CHECK(tuning.gpu.shapes == 0);
}

TEST_CASE("a sample covers every kind, repeats with its seed and reads back", "[tuner]") {
  const std::vector<harness::Shape> shapes = sampleShapes(1000, 7);
  std::set<std::string> suites;
  std::set<std::pair<std::string_view, Layout>> kinds;
  std::string text = shapeHeader() + "\n";
  for (const harness::Shape& shape : shapes) {
    suites.insert(shape.suite);
    kinds.emplace(shapeTypeOf(shape.problem), shape.problem.layout);
    text += shapeLine(shape) + "\n";
  }
  for (const harness::Shape& shape : harness::readShapeFile("bench/shapes.csv"))
    REQUIRE(suites.contains(shape.suite) == (shape.problem.form == Form::real));
  CHECK(kinds.size() == 5 * 4 + 2);
  const auto same = [](const auto& left, const auto& right) {
    return std::ranges::equal(left, right, {}, &harness::Shape::problem, &harness::Shape::problem);
  };
  CHECK(same(harness::parseShapes(text, "sample"), shapes));
  CHECK(same(sampleShapes(50, 7), std::span(shapes).first(50)));
  CHECK_FALSE(same(sampleShapes(50, 8), std::span(shapes).first(50)));
}

TEST_CASE("a special sample has every form and FP8 mode, and reads back", "[tuner]") {
  const std::vector<harness::Shape> shapes = sampleSpecialShapes(300, 7);
  std::set<std::pair<Form, Fp8Mode>> kinds;
  std::string text = shapeHeader() + "\n";
  for (const harness::Shape& shape : shapes) {
    kinds.emplace(shape.problem.form, fp8ModeOf(shape.problem));
    CHECK(whyFp8ModeIsUncovered(shape.problem) == nullptr);
    text += shapeLine(shape) + "\n";
  }
  CHECK(kinds.size() == 5);
  CHECK_FALSE(kinds.contains({Form::real, Fp8Mode::plain}));
  CHECK(std::ranges::equal(harness::parseShapes(text, "sample"), shapes, {},
                           &harness::Shape::problem, &harness::Shape::problem));
}

}  // namespace
}  // namespace switchblas::test
