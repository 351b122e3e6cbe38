// The int8_residues method on the host, with the kernels' arithmetic, and when it is chosen.
#include <random>

#include "heuristics/scratch_advice.hpp"
#include "kernels/catalogue.hpp"
#include "runtime/logging/summary.hpp"
#include "runtime/logging/tally_keeper.hpp"
#include "tests/residues/promises.hpp"
#include "tests/support/catch.hpp"

namespace switchblas::test {
namespace {

const Machine kHost{&Experiment::runOnCpu, 60};

TEST_CASE("Residues serve every kind of data, on the host", "[residues]") {
  checkKindsOfData(kHost, GENERATE(1, 2));
}

TEST_CASE("Residues serve every layout, scalar and batch, on the host", "[residues]") {
  const int parts = GENERATE(1, 2);
  checkLayouts(kHost, parts);
  checkScalars(kHost, parts);
  checkBatches(kHost, parts);
}

TEST_CASE("Residues run in panels, on the host", "[residues]") {
  checkPanels(kHost, GENERATE(1, 2));
}

TEST_CASE("Residues give equal lines equal bits, on the host", "[residues]") {
  const int parts = GENERATE(1, 2);
  checkSymmetry(kHost, parts);
  checkEqualLines(kHost, parts);
}

TEST_CASE("What the guard keeps has less error than a sum in FP64", "[residues]") {
  // In root mean square, of 2^-53 |A||B|. A sum of terms with random signs has 0.48.
  constexpr double kMostError = 0.44;
  const Problem problem = withoutSurvey(problemOf(GENERATE(1, 2), 32, 32, 256));
  int64_t kept = 0;
  int64_t refused = 0;
  for (int span = 0; span <= 24; ++span) {
    // Grades take the lines across the guard's limit.
    Factors factors = factorsOf("normal", problem, static_cast<uint64_t>(span));
    for (size_t i = 0; i < factors.a.values.size(); ++i) {
      const double grade = std::exp2(span * static_cast<double>(i / 2 % 8) / 12);
      factors.a.values[i] *= grade;
      factors.b.values[i] /= grade;
    }
    const Experiment experiment({problem}, factors);
    const Errors errors = experiment.errorsOf(experiment.runOnCpu());
    CAPTURE(span);
    CHECK(errors.failure == "");
    if (errors.refused == 0) CHECK(errors.rootMeanSquare < kMostError);
    kept += errors.kept;
    refused += errors.refused;
  }
  CHECK((kept > 5000 && refused > 5000));
}

TEST_CASE("Small imaginary parts are never served at the real parts' precision", "[residues]") {
  const Problem problem = withoutSurvey(problemOf(2, 32, 32, 256));
  const Experiment experiment({problem}, factorsOf("small imaginary parts", problem, 1));
  CHECK(experiment.errorsOf(experiment.runOnCpu()).kept == 0);
}

TEST_CASE("Panels of residues fit the scratch limit", "[residues]") {
  std::mt19937_64 random(17);
  const auto size = [&](int bits) {
    return static_cast<int64_t>(32 + random() % (2U << random() % bits));
  };
  int laidOut = 0;
  for (int round = 0; round < 2000; ++round) {
    Problem p = problemOf(1 + round % 2, size(16), size(16), size(19));
    p.batch = round % 3 == 0 ? size(6) : 1;
    p.scratchLimit = size(13) << 20;
    if (round % 5 == 0) {
      p.operation = Operation::lowerTiles;
      p.n = p.m;
    }
    const auto panel = residues::layOutPanels(p);
    if (!panel) continue;
    ++laidOut;
    INFO(toString(p));
    REQUIRE(panel->offsets.end <= p.scratchLimit);
    REQUIRE(panel->offsets.end % kScratchAlignment == 0);
    REQUIRE(panel->k <= residues::kDeepestPanel);
    if (p.operation == Operation::lowerTiles) REQUIRE(panel->m == panel->n);
  }
  CHECK(laidOut > 1000);
}

bool hasResidues() {
  return std::ranges::count(kernelSpecs(), Arithmetic::residues, &KernelSpec::arithmetic) > 0;
}

Problem withScratch(Problem problem, int64_t mebibytes) {
  problem.scratchLimit = mebibytes << 20;
  return problem;
}

TEST_CASE("Residues are chosen for large FP64 products, unless they are ruled out", "[residues]") {
  const DeviceInfo h100 = describedDevice("h100").value();
  const auto takesResidues = [&](const Problem& problem, const SelectorOptions& options = {}) {
    const std::optional<Choice> choice = Selector(kernelSpecs(), h100, options).choose(problem);
    return choice && choice->plan.method == MethodId::int8Residues;
  };
  const Problem large = withScratch(problemOf(1, 8192, 8192, 8192), 8192);
  CHECK(takesResidues(large) == hasResidues());
  CHECK(takesResidues(problemOf(2, 2304, 2304, 2304)) == hasResidues());
  CHECK(!takesResidues(problemOf(1, 1000, 1000, 1000)));
  CHECK(!takesResidues(problemOf(1, 8192, 8192, 512)));
  CHECK(!takesResidues(problemOf(2, 512, 512, 1 << 18)));
  CHECK(!takesResidues(large, {.withoutResidues = true}));
  CHECK(!takesResidues(large, {.batchInvariant = true}));
  Problem pedantic = large;
  pedantic.precision = Precision::native;
  CHECK(!takesResidues(pedantic));
}

TEST_CASE("The summary says how much scratch large FP64 calls could use", "[residues]") {
  const Selector selector(kernelSpecs(), describedDevice("h100").value());
  const auto lastLineFor = [&](const Problem& problem) {
    Tallies tallies;
    TallyKeeper keeper(tallies, [&](const Problem& p) { return forecastScratch(p, selector); });
    const KernelSpec spec{.name = "any"};
    keeper.add(Outcome::served(problem, {{.spec = &spec}}));
    return summaryLines(tallies).back();
  };
  const Problem large = problemOf(1, 8192, 8192, 8192);
  CHECK(lastLineFor(large).starts_with("SWITCHBLAS_SCRATCH_MB=") == hasResidues());
  CHECK(lastLineFor(withScratch(large, 8192)).ends_with(": any"));
  CHECK(lastLineFor(problemOf(1, 8192, 8192, 256)).ends_with(": any"));
}

}  // namespace
}  // namespace switchblas::test
