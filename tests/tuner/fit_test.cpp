#include "tools/tuner/fit.hpp"

#include <sstream>

#include "heuristics/ranker.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/temporary_folder.hpp"
#include "tests/tuner/simulated_gpu.hpp"
#include "tools/tuner/sampler.hpp"
#include "tools/tuner/summary.hpp"
#include "tools/tuner/train_ranker.hpp"

namespace switchblas::test {
namespace {

using namespace tuner;

std::vector<ShapeTimings> measure(SimulatedGpu& gpu, size_t count, uint64_t seed) {
  std::vector<ShapeTimings> shapes;
  for (const harness::Shape& shape : sampleShapes(count, seed))
    shapes.push_back(gpu.contest(shape));
  return shapes;
}

double meanOf(const std::vector<ShapeScore>& scores) {
  std::vector<double> ratios;
  for (const ShapeScore& score : scores) {
    ratios.push_back(score.measured->fastest().microseconds / score.chosen.microseconds);
  }
  return geometricMean(ratios);
}

TEST_CASE("the fit recovers hidden constants and improves unseen choices", "[tuner]") {
  constexpr const char* kSlowKernel = "sm90_hopper_bf16_tn_128x128x64_s4";
  SimulatedGpu gpu;
  gpu.noise = 0.01;
  const auto hide = [&gpu](const char* scope, Term term, float factor) {
    gpu.hidden[scope].values[static_cast<size_t>(term)] = factor;
  };
  hide("all", Term::reduceLaunch, 0.5F);
  hide("all", Term::clusterLaunch, 3);
  hide("all", Term::read, 1.2F);
  hide("hopper/f32/tf32", Term::step, 2.5F);
  hide("hopper/bf16/tensor", Term::launch, 2);
  hide(kSlowKernel, Term::step, 1.5F);
  Table table{.constants = fitConstants(measure(gpu, 500, 1), madeUpSpecs())};

  const KernelSpec& spec =
      madeUpSpecs()[static_cast<size_t>(*findKernel(madeUpSpecs(), kSlowKernel))];
  for (const Term term :
       {Term::reduceLaunch, Term::clusterLaunch, Term::read, Term::launch, Term::step}) {
    CAPTURE(kTermNames[static_cast<size_t>(term)]);
    const double ratio = factorsOf(table.constants, spec)[term] / factorsOf(gpu.hidden, spec)[term];
    CHECK(std::abs(std::log(ratio)) < 0.2);
  }
  const std::vector<ShapeTimings> unseen = measure(gpu, 200, 2);
  CHECK(meanOf(scoreHeldOut(unseen, {}, madeUpSpecs())) < 0.96);
  CHECK(meanOf(scoreHeldOut(unseen, table, madeUpSpecs())) > 0.985);
}

TEST_CASE("the ranker learns what the model leaves out, given enough shapes", "[tuner]") {
  SimulatedGpu gpu;
  const auto measureWithQuirk = [&gpu](size_t count, uint64_t seed) {
    std::vector<ShapeTimings> shapes = measure(gpu, count, seed);
    for (ShapeTimings& measured : shapes) {
      for (Timing& timing : measured.timings) {
        const bool isQuirk = (timing.plan.splitK > 1) == transposesA(measured.shape.problem.layout);
        if (isQuirk) timing.microseconds *= 1.2;
      }
    }
    return shapes;
  };
  const std::vector<ShapeTimings> seen = measureWithQuirk(kFewestShapesToRank, 1);
  const std::vector<ShapeTimings> unseen = measureWithQuirk(300, 2);
  const Table table{.ranker = trainRanker(seen, madeUpSpecs(), {})};
  const double lossBefore = 1 - meanOf(scoreHeldOut(unseen, {}, madeUpSpecs()));
  CHECK(lossBefore > 0.005);
  CHECK(1 - meanOf(scoreHeldOut(unseen, table, madeUpSpecs())) < lossBefore / 2);
  CHECK(trainRanker(unseen, madeUpSpecs(), {}).empty());
}

TEST_CASE("the forecaster learns where cuBLAS is faster", "[tuner]") {
  SimulatedGpu gpu;
  std::vector<ShapeTimings> seen = measure(gpu, kFewestShapesToRank, 1);
  const auto loses = [](const Problem& problem) {
    return problem.readsC != (problem.m > problem.n);
  };
  for (size_t index = 0; index < seen.size(); ++index) {
    Problem& problem = seen[index].shape.problem;
    problem.readsC = index % 2 == 0;
    seen[index].cublasMicroseconds =
        seen[index].fastest().microseconds * (loses(problem) ? 0.7 : 2);
  }
  const std::array tables{
      Table{.device = gpu.device, .forecaster = trainForecaster(seen, madeUpSpecs(), {})}};
  const auto slowdownOn = [&](int sms, const Problem& problem) {
    DeviceInfo device = gpu.device;
    device.smCount = sms;
    return Selector(madeUpSpecs(), device, {.shipped = tables}).choose(problem).value().slowdown;
  };
  for (const bool readsC : {false, true}) {
    for (const auto& [m, n] : {std::pair{4104, 104}, {104, 4104}}) {
      Problem problem = shapeOf("bf16", Layout::tn, m, n, 2056);
      problem.readsC = readsC;
      CHECK((slowdownOn(gpu.device.smCount, problem) > 1) == loses(problem));
      CHECK(slowdownOn(gpu.device.smCount / 2, problem) == 0);
    }
  }
}

TEST_CASE("the forecaster sees whether cuBLAS may use TF32, whatever our kernel uses", "[tuner]") {
  const auto spec =
      std::ranges::find(madeUpSpecs(), Arithmetic::splitBf16, &KernelSpec::arithmetic);
  const DeviceInfo device = h100();
  const KernelModel kernel(*spec, device, 0, factorsOf({}, *spec));
  const auto featuresWith = [&](const char* type, decltype(&ranker::featuresOf) features) {
    const Problem problem = shapeOf(type, Layout::nn, 2048, 2048, 2048);
    const Workload work(kernel, problem);
    return features(work, work.unsplitPlan(), problem);
  };
  CHECK(featuresWith("f32", ranker::featuresOf) == featuresWith("tf32", ranker::featuresOf));
  CHECK(featuresWith("f32", ranker::forecastFeaturesOf) !=
        featuresWith("tf32", ranker::forecastFeaturesOf));
}

TEST_CASE("scoring never looks up the shape that it scores", "[tuner]") {
  SimulatedGpu gpu;
  gpu.noise = 0.1;
  const std::vector<ShapeTimings> shapes = measure(gpu, 40, 3);
  Table table;
  for (const ShapeTimings& measured : shapes) putWinner(table, measured, madeUpSpecs());
  CHECK(meanOf(scoreHeldOut(shapes, table, madeUpSpecs())) ==
        meanOf(scoreHeldOut(shapes, {}, madeUpSpecs())));

  const std::vector<ShapeScore> scores = crossValidate(shapes, madeUpSpecs());
  CHECK(scores.size() == shapes.size());
  CHECK(meanOf(scores) < 0.95);
  std::ostringstream report;
  printScores(report, scores, madeUpSpecs());
  CHECK(mentions(report.str(), "\nall               40   0."));
}

TEST_CASE("timings survive their file, and a damaged one names the place", "[tuner]") {
  SimulatedGpu gpu;
  const TemporaryFolder folder;
  const std::array paths{(folder / "t.csv").string()};
  const std::vector<ShapeTimings> shapes = measure(gpu, 3, 4);
  for (const ShapeTimings& measured : shapes)
    TimingsWriter(paths[0], madeUpSpecs()).append(measured);

  const TimingsRead read = readTimings(paths, madeUpSpecs());
  REQUIRE(read.shapes.size() == 3);
  const ShapeTimings& last = read.shapes.back();
  CHECK(last.shape.problem == shapes.back().shape.problem);
  CHECK(last.device.memoryBytesPerSecond == h100().memoryBytesPerSecond);
  CHECK(
      std::ranges::equal(last.timings, shapes.back().timings, [](const Timing& l, const Timing& r) {
        return l.plan == r.plan && std::abs(l.microseconds - r.microseconds) < 0.0051;
      }));
  CHECK(harness::readShapeFile(paths[0]).size() == 3);

  std::vector<KernelSpec> renamed(madeUpSpecs().begin(), madeUpSpecs().end());
  renamed[static_cast<size_t>(last.timings.front().plan.kernel)].name = "other";
  CHECK(readTimings(paths, renamed).skippedPlans > 0);
  CHECK_FALSE(readTimings(paths, renamed).shapes.back().hasWinner);

  std::filesystem::resize_file(paths[0], std::filesystem::file_size(paths[0]) - 3);
  CHECK(mentions(failureOf([&] { readTimings(paths, madeUpSpecs()); }), "t.csv:4: the timing"));
}

TEST_CASE("a bad number in timings is named", "[tuner]") {
  const TemporaryFolder folder;
  const std::array paths{(folder / "t.csv").string()};
  std::ofstream(paths[0])
      << "m,n,k,card,sm,sm_count,shared_bytes_per_sm,l2_bytes,memory_gb_per_s,cublas_us,timings\n"
         "8,8,8,NVIDIA H100 80GB HBM3,90,132,233472,52428800,3352,n/a,kernel/1/none/8=2.00\n";
  CHECK(mentions(failureOf([&] { readTimings(paths, madeUpSpecs()); }),
                 "t.csv:2: cublas_us is 'n/a'"));
}

TEST_CASE("timings keep a suite that starts with #, also from a joined file", "[tuner]") {
  SimulatedGpu gpu;
  const TemporaryFolder folder;
  const std::array paths{(folder / "t.csv").string()};
  ShapeTimings measured = measure(gpu, 1, 4).front();
  measured.shape.suite = "#1";
  TimingsWriter(paths[0], madeUpSpecs()).append(measured);
  std::string header;
  std::string row;
  std::ifstream written(paths[0]);
  std::getline(std::getline(written, header), row);
  std::string joined = header + ",note\n\"#2\"" + row.substr(row.find(',')) + "\n";
  std::ranges::replace(joined, ',', ';');

  CHECK(readTimings(paths, madeUpSpecs()).shapes.at(0).shape.suite == "#1");
  std::ofstream(paths[0], std::ios::app) << joined;
  CHECK(readTimings(paths, madeUpSpecs()).shapes.at(0).shape.suite == "#2");
}

}  // namespace
}  // namespace switchblas::test
