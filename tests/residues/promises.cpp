#include "tests/residues/promises.hpp"

#include <cmath>
#include <cstring>

#include "tests/support/catch.hpp"

namespace switchblas::test {
namespace {

constexpr int64_t kMebibyte = 1 << 20;

// Of the data of factorsForBothRoutes(), and of normal data after a survey.
void checkBothWays(const Machine& machine, Setup setup) {
  INFO(toString(setup.problem));
  const Experiment surveyed(setup, factorsOf("normal", setup.problem, 1));
  const Errors ofNormal = surveyed.errorsOf(machine.run(surveyed), false, machine.judgedSide);
  CHECK(ofNormal.failure == "");
  CHECK(ofNormal.refused == 0);

  setup.problem = withoutSurvey(setup.problem);
  const Experiment mixed(setup, factorsForBothRoutes(setup.problem));
  const Errors ofMixed = mixed.errorsOf(machine.run(mixed), false, machine.judgedSide);
  CHECK(ofMixed.failure == "");
  CHECK((ofMixed.kept > 0 && ofMixed.refused > 0));
}

bool haveEqualBits(const double* x, const double* y, int parts) {
  return std::equal(x, x + parts, y, [](double one, double other) {
    return std::bit_cast<uint64_t>(one) == std::bit_cast<uint64_t>(other) ||
           (std::isnan(one) && std::isnan(other));
  });
}

// The first element that differs from its twin, if any.
template <class TwinOf>
std::string unequalTwin(const Experiment& experiment, const Aftermath& after, TwinOf twinOf) {
  const Problem& p = experiment.problem();
  for (int64_t i = 0; i < p.m * p.n; ++i) {
    const Origin at{i % p.m, i / p.m};
    if (!haveEqualBits(experiment.elementOf(after, at), experiment.elementOf(after, twinOf(at)),
                       partsOf(p))) {
      return "(" + std::to_string(at.row) + ", " + std::to_string(at.column) + "), " +
             (experiment.isRefused(after, at) ? "refused" : "kept");
    }
  }
  return "";
}

// The least in which the problem runs, so that every side is cut.
int64_t leastScratchFor(Problem problem) {
  problem.scratchLimit = 0;
  while (!residues::layOutPanels(problem)) problem.scratchLimit += kMebibyte / 8;
  return problem.scratchLimit;
}

}  // namespace

Factors factorsForBothRoutes(const Problem& problem) {
  Factors factors = factorsOf("normal", problem, 2);
  const auto spoil = [&](LineData& data, int64_t lines, int64_t own) {
    for (int64_t line = 0; line < lines * problem.batch; ++line) {
      if (line % 19 == 0) data.line(line)[own] = 0x1p30;
      if (line % 23 == 5) std::fill_n(data.line(line), data.length, 0);
      if (line % 19 != 0) data.line(line)[3 - own] = 0;
    }
    std::transform(data.line(7), data.line(8), data.line(7), [](double x) { return x * 0x1p450; });
  };
  spoil(factors.a, problem.m, 0);
  spoil(factors.b, problem.n, 3);
  return factors;
}

void checkKindsOfData(const Machine& machine, int parts) {
  const Problem problem = problemOf(parts, 40, 40, 300);
  for (const Kind& kind : allKinds()) {
    for (const bool inB : {false, true}) {
      Factors factors = factorsOf(kind.name, problem, 3);
      if (inB) std::swap(factors.a, factors.b);
      CAPTURE(kind.name, inB);
      const Experiment unsurveyed({withoutSurvey(problem)}, factors);
      CHECK(unsurveyed.errorsOf(machine.run(unsurveyed), kind.isExact).failure == "");

      const Experiment surveyed({problem}, factors);
      const Aftermath after = machine.run(surveyed);
      const Errors errors = surveyed.errorsOf(after, kind.isExact);
      CHECK(errors.failure == "");
      if (kind.route == Expected::kept) CHECK(errors.refused == 0);
      if (kind.route == Expected::refused) CHECK(after.verdict().moduli == 0);
    }
  }
}

void checkLayouts(const Machine& machine, int parts) {
  int turn = 0;
  for (const Layout layout : {Layout::nn, Layout::nt, Layout::tn, Layout::tt}) {
    for (int conjugated = 0; conjugated < parts * parts; ++conjugated, ++turn) {
      Setup setup{problemOf(parts, turn % 2 == 0 ? 141 : 35, turn % 2 == 0 ? 33 : 139,
                            turn % 3 == 0 ? 33 : 131, layout)};
      setup.problem.conjugated = static_cast<Conjugated>(conjugated);
      setup.padding = turn % 3;
      setup.shift = turn / 2 % 2;
      CAPTURE(setup.padding, setup.shift);
      checkBothWays(machine, setup);
    }
  }
}

void checkScalars(const Machine& machine, int parts) {
  using Number = std::complex<double>;
  const double imaginary = parts - 1;
  for (const auto& [alpha, beta] : {std::pair<Number, Number>{{-0.7, 1.3 * imaginary}, 0},
                                    {1, {0.3, -2 * imaginary}},
                                    {3, 1},
                                    {0, 2}}) {
    for (const bool onDevice : {false, true}) {
      CAPTURE(alpha, beta, onDevice);
      Setup setup{problemOf(parts, 45, 37, 70), alpha, beta, onDevice};
      setup.hasBias = parts == 1 && onDevice;
      checkBothWays(machine, setup);
    }
  }
  for (const double beta : {0, 2}) {
    const Setup setup{withoutSurvey(problemOf(parts, 45, 37, 70)), 0, beta, true};
    const Experiment ignored(setup, factorsOf("some non-finite", setup.problem, 4));
    CHECK(ignored.errorsOf(machine.run(ignored), true).failure == "");
  }
}

void checkBatches(const Machine& machine, int parts) {
  for (const int way : {0, 1, 2, 3}) {
    CAPTURE(way);
    Setup setup{problemOf(parts, 37, 41, 50, way % 2 == 0 ? Layout::nt : Layout::tn), 2, 1};
    setup.problem.batch = 5;
    setup.problem.pointerArrays = way == 1 || way == 3;
    setup.sharesA = way == 2;
    setup.padding = 1;
    // Room for two matrices at a time.
    if (way >= 2) setup.problem.scratchLimit = leastScratchFor(setup.problem) * 5 / 2;
    checkBothWays(machine, setup);
  }
}

void checkPanels(const Machine& machine, int parts) {
  struct Sizes {
    int64_t m, n, k;
    double scratch;  // over the least
  };
  // Every side is cut; A's planes stay; B's planes stay; k alone is cut.
  for (const auto [m, n, k, scratch] :
       {Sizes{270, 261, 140, 1}, {33, 530, 100, 1}, {530, 33, 100, 1}, {40, 35, 1700, 3.5}}) {
    Setup setup{problemOf(parts, m, n, k, Layout::tt), 1, 1};
    setup.problem.scratchLimit =
        static_cast<int64_t>(static_cast<double>(leastScratchFor(setup.problem)) * scratch);
    const residues::PanelLayout panel = residues::layOutPanels(setup.problem).value();
    CAPTURE(panel.m, panel.n, panel.k);
    REQUIRE((panel.m < m || panel.n < n || panel.k < k));
    checkBothWays(machine, setup);
  }
}

void checkSymmetry(const Machine& machine, int parts) {
  for (const Operation operation : {Operation::gram, Operation::lowerTiles}) {
    for (const bool isCut : {false, true}) {
      CAPTURE(operation, isCut);
      Setup setup{withoutSurvey(problemOf(parts, 275, 275, 40, isCut ? Layout::tn : Layout::nt))};
      setup.problem.operation = operation;
      if (isCut) setup.problem.scratchLimit = leastScratchFor(setup.problem);
      setup.mirrors = true;
      const Experiment experiment(setup, factorsForBothRoutes(setup.problem));
      const Aftermath after = machine.run(experiment);
      CHECK(experiment.errorsOf(after, false, machine.judgedSide).failure == "");
      if (operation == Operation::lowerTiles) continue;
      CHECK(unequalTwin(experiment, after, [](Origin at) {
              return Origin{at.column, at.row};
            }) == "");
    }
  }

  // A copy, which lies the other way.
  const Problem problem = withoutSurvey(problemOf(parts, 70, 70, 700));
  Factors factors = factorsForBothRoutes(problem);
  factors.b = factors.a;
  const Experiment copied({problem}, factors);
  CHECK(unequalTwin(copied, machine.run(copied), [](Origin at) {
          return Origin{at.column, at.row};
        }) == "");
}

void checkEqualLines(const Machine& machine, int parts) {
  constexpr int64_t kPeriod = 29;
  for (const bool surveys : {false, true}) {
    CAPTURE(surveys);
    Setup setup{problemOf(parts, 270, 265, 60), {0.3, 0.7 * (parts - 1)}};
    setup.problem.scratchLimit = leastScratchFor(setup.problem);
    if (!surveys) setup.problem = withoutSurvey(setup.problem);
    Factors factors = surveys ? factorsOf("log-normal rows", setup.problem, 5)
                              : factorsForBothRoutes(setup.problem);
    for (LineData* data : {&factors.a, &factors.b}) {
      for (auto i = static_cast<size_t>(kPeriod * data->length); i < data->values.size(); ++i) {
        data->values[i] = data->values[i - static_cast<size_t>(kPeriod * data->length)];
      }
    }
    const Experiment experiment(setup, factors);
    CHECK(unequalTwin(experiment, machine.run(experiment), [](Origin at) {
            return Origin{at.row % kPeriod, at.column % kPeriod};
          }) == "");
  }
}

}  // namespace switchblas::test
