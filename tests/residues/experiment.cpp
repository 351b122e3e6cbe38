#include "tests/residues/experiment.hpp"

#include <fmt/core.h>

#include <cmath>
#include <cstring>
#include <stdexcept>

#include "methods/method.hpp"
#include "tests/methods/cpu_residues.hpp"

namespace switchblas::test {
namespace {

constexpr double kRoundoff = 0x1p-53;
// No product survives reading it.
const double kPoison = std::nan("");

struct DoubleDouble {
  double high = 0;
  double low = 0;
  double magnitude = 0;

  void add(double x, double y) {
    const double product = x * y;
    const double sum = high + product;
    const double share = sum - high;
    low += (high - (sum - share)) + (product - share) + std::fma(x, y, -product);
    high = sum;
    magnitude += std::abs(product);
  }
};

class ResidueSteps final : public Steps {
 public:
  explicit ResidueSteps(std::vector<char>& scratch) : scratch_(scratch) {}

  void* scratch(int64_t bytes) override {
    scratch_.assign(static_cast<size_t>(bytes), kStaleByte);
    return scratch_.data();
  }
  void pass(const Pass& pass) override { runResiduesOnCpu(std::get<RunResidues>(pass).step); }
  void kernel(const Plan&, const GemmArgs&) override { throw std::logic_error("a kernel"); }
  void gemm(const Call&, const Problem&) override { throw std::logic_error("a product"); }

 private:
  std::vector<char>& scratch_;
};

// Up to `side` of `count`, with the first and the last.
std::vector<int64_t> spreadOver(int64_t count, int64_t side) {
  side = std::min(side, count);
  std::vector<int64_t> all;
  for (int64_t i = 0; i < side; ++i) all.push_back(i * (count - 1) / (side - 1));
  return all;
}

}  // namespace

Problem problemOf(int parts, int64_t m, int64_t n, int64_t k, Layout layout) {
  return {.m = m,
          .n = n,
          .k = k,
          .input = DataType::f64,
          .output = DataType::f64,
          .layout = layout,
          .form = parts == 2 ? Form::complex : Form::real};
}

residues::Verdict Aftermath::verdict() const {
  residues::Verdict found;
  if (!scratch.empty()) std::memcpy(&found, scratch.data(), sizeof found);
  return found;
}

Experiment::Experiment(const Setup& setup, Factors factors)
    : setup_(setup),
      factors_(std::move(factors)),
      parts_(partsOf(setup.problem)),
      offsets_(residues::layOutPanels(setup.problem).value().offsets) {
  Problem& p = setup_.problem;
  p.readsC = setup.scalarsOnDevice || setup.beta != 0.0;
  if (setup.hasBias) p.epilogue = EpilogueKind::bias;
  for (int64_t batch = 1; batch < p.batch && setup.sharesA; ++batch) {
    std::copy(factors_.a.line(0), factors_.a.line(p.m), factors_.a.line(batch * p.m));
  }
  if (setup.mirrors) factors_.b = factors_.a;
  a_ = place(storedA(p), setup.sharesA);
  b_ = setup.mirrors ? a_ : place(storedB(p), false);
  c_ = place(storedC(p), false);
  scalars_ = reserve(4);
  bias_ = reserve(p.m);
  write(a_, factors_.a, p.m, transposesA(p.layout));
  write(b_, factors_.b, p.n, !transposesB(p.layout));
  for (int64_t i = 0; i < p.m * p.n * p.batch && setup.beta != 0.0; ++i) {
    const Origin at{i % p.m, i / p.m % p.n, i / p.m / p.n};
    for (int part = 0; part < parts_; ++part) {
      memory_.data()[indexOf(c_, at) + part] =
          static_cast<double>((at.row * at.column + at.row + at.column + at.batch + part) % 7 - 3);
    }
  }
  std::ranges::copy(
      std::array{setup.alpha.real(), setup.alpha.imag(), setup.beta.real(), setup.beta.imag()},
      memory_.begin() + scalars_);
  for (int64_t row = 0; row < p.m; ++row) memory_.data()[bias_ + row] = static_cast<double>(row);
}

int64_t Experiment::reserve(int64_t doubles) {
  constexpr int64_t kGap = 64;
  const int64_t first = roundUp(std::ssize(memory_), 2) + kGap;
  memory_.resize(static_cast<size_t>(first + doubles + kGap), kPoison);
  return first;
}

Experiment::Stored Experiment::place(Extent stored, bool isShared) {
  const int64_t ld = stored.rows + setup_.padding;
  const int64_t size = ld * stored.columns + setup_.padding;
  const int64_t batch = problem().batch;
  return {reserve(parts_ * size * batch + setup_.shift) + setup_.shift, reserve(batch), ld,
          isShared ? 0 : size};
}

// A pointer array lists its matrices backwards.
int64_t Experiment::indexOf(const Stored& matrix, Origin at) const {
  const int64_t batch = problem().pointerArrays ? problem().batch - 1 - at.batch : at.batch;
  return matrix.first + parts_ * (batch * matrix.stride + at.column * matrix.ld + at.row);
}

void Experiment::write(const Stored& matrix, const LineData& data, int64_t lines, bool isKMajor) {
  const int64_t step = parts_ * (isKMajor ? 1 : matrix.ld);
  for (int64_t index = 0; index < lines * problem().batch; ++index) {
    const int64_t line = index % lines;
    double* target =
        memory_.data() + indexOf(matrix, {isKMajor ? 0 : line, isKMajor ? line : 0, index / lines});
    for (int64_t i = 0; i < data.length; i += parts_, target += step) {
      for (int part = 0; part < parts_; ++part) target[part] = data.line(index)[i + part];
    }
  }
}

std::vector<double> Experiment::memoryAt(const double* base) const {
  std::vector<double> memory = memory_;
  for (const Stored& matrix : {a_, b_, c_}) {
    for (int64_t batch = 0; batch < problem().batch; ++batch) {
      memory.data()[matrix.array + batch] =
          std::bit_cast<double>(base + indexOf(matrix, {.batch = batch}));
    }
  }
  return memory;
}

Call Experiment::callAt(const double* base) const {
  const auto matrixOf = [&](const Stored& matrix) {
    return problem().pointerArrays ? Matrix{base + matrix.array, matrix.ld}
                                   : Matrix{base + matrix.first, matrix.ld, matrix.stride};
  };
  Call call{problem(), {matrixOf(a_), matrixOf(b_), matrixOf(c_), matrixOf(c_)}};
  Operands& o = call.operands;
  o.scalarType = DataType::f64;
  if (setup_.scalarsOnDevice) {
    o.alpha = {.onDevice = base + scalars_};
    o.beta = {.onDevice = base + scalars_ + 2};
  } else {
    o.alpha = {setup_.alpha.real()};
    o.beta = {setup_.beta.real()};
    call.imaginaryAlpha = setup_.alpha.imag();
    call.imaginaryBeta = setup_.beta.imag();
  }
  if (setup_.hasBias) o.bias = {.data = base + bias_, .type = DataType::f64};
  setAlignments(call.problem, o);
  return call;
}

Aftermath Experiment::runOnCpu() const {
  Aftermath after{memory_};
  std::ranges::copy(memoryAt(after.memory.data()), after.memory.begin());
  ResidueSteps steps(after.scratch);
  kInt8ResiduesMethod.expand(callAt(after.memory.data()), {}, steps);
  return after;
}

const double* Experiment::elementOf(const Aftermath& after, Origin at) const {
  return after.memory.data() + indexOf(c_, at);
}

bool Experiment::isRefused(const Aftermath& after, Origin at) const {
  if (after.verdict().moduli == 0) return true;
  ResidueStep step{.scratch = const_cast<char*>(after.scratch.data()), .offsets = offsets_};
  step.lines[0].count = static_cast<int>(problem().m);
  step.lines[1].count = static_cast<int>(problem().n);
  const auto row = static_cast<int>(at.row);
  const auto column = static_cast<int>(at.column);
  return step.maskAt(at.batch, row, column).has(row, column);
}

bool Experiment::isWanted(int64_t row, int64_t column) const {
  return problem().operation != Operation::lowerTiles || column / kLowerGrain <= row / kLowerGrain;
}

std::string Experiment::strayWrite(const Aftermath& after) const {
  const Problem& p = problem();
  std::vector<double> expected = memory_;
  const auto allow = [&](int64_t first, int64_t count) {
    std::copy_n(after.memory.begin() + first, count, expected.begin() + first);
  };
  for (const Stored& matrix : {a_, b_, c_}) allow(matrix.array, p.batch);
  for (int64_t i = 0; i < p.n * p.batch; ++i)
    allow(indexOf(c_, {0, i % p.n, i / p.n}), parts_ * p.m);
  for (size_t i = 0; i < expected.size(); ++i) {
    if (std::bit_cast<uint64_t>(expected[i]) != std::bit_cast<uint64_t>(after.memory[i])) {
      return fmt::format("double {} was written, outside D, which starts at {}", i, c_.first);
    }
  }
  return "";
}

Errors Experiment::errorsOf(const Aftermath& after, bool mustBeExact, int64_t side) const {
  const Problem& p = problem();
  const auto terms = static_cast<double>(parts_ * p.k);
  const double signOfA = conjugatesA(p.conjugated) ? -1 : 1;
  const double signOfB = conjugatesB(p.conjugated) ? -1 : 1;
  const std::complex<double> alpha = setup_.alpha;
  const std::complex<double> beta = setup_.beta;
  Errors errors{.failure = after.scratch.empty() ? "" : strayWrite(after)};
  long double squaredErrors = 0;
  long double squaredValues = 0;
  long double largestSquare = 0;
  double count = 0;

  const auto judge = [&](Origin at) {
    const double* const a = factors_.a.line(at.batch * p.m + at.row);
    const double* const b = factors_.b.line(at.batch * p.n + at.column);
    DoubleDouble sums[2];
    for (int64_t i = 0; i < parts_ * p.k && alpha != 0.0; i += parts_) {
      sums[0].add(a[i], b[i]);
      if (parts_ == 1) continue;
      sums[0].add(-signOfA * a[i + 1], signOfB * b[i + 1]);
      sums[1].add(a[i], signOfB * b[i + 1]);
      sums[1].add(signOfA * a[i + 1], b[i]);
    }
    const bool refused = isRefused(after, at);
    ++(refused ? errors.refused : errors.kept);
    const double* const old = memory_.data() + indexOf(c_, at);
    for (int part = 0; part < parts_; ++part) {
      DoubleDouble wanted;
      double magnitude = 0;
      const auto addScaled = [&](double factor, const DoubleDouble& value) {
        if (factor == 0) return;
        wanted.add(factor, value.high);
        if (std::isfinite(value.high)) wanted.add(factor, value.low);
        magnitude += std::abs(factor) * value.magnitude;
      };
      const auto ofC = [&](int i) { return DoubleDouble{old[i], 0, std::abs(old[i])}; };
      const double sign = part == 0 ? -1 : 1;
      addScaled(alpha.real(), sums[part]);
      addScaled(sign * alpha.imag(), sums[1 - part]);
      addScaled(beta.real(), ofC(part));
      addScaled(sign * beta.imag(), ofC(1 - part));
      const auto bias = static_cast<double>(at.row);
      addScaled(setup_.hasBias ? 1 : 0, {bias, 0, bias});

      const double found = elementOf(after, at)[part];
      const double error = std::abs((found - wanted.high) - wanted.low);
      // The guard's promise, or that of any sum in FP64, and a few roundings after it.
      const double roundings = mustBeExact ? 0 : 4 + (refused ? terms : 1.5 * std::sqrt(terms));
      const bool isFinite = std::isfinite(wanted.high);
      const bool isRight =
          isFinite ? error <= roundings * (kRoundoff * magnitude + 0x1p-1074)
                   : found == wanted.high || (std::isnan(found) && std::isnan(wanted.high));
      if (!isRight && errors.failure.empty()) {
        errors.failure = fmt::format(
            "part {} of ({}, {}) in matrix {}, {} under a verdict of {} moduli, is {} and not {}; "
            "|A||B| is {}",
            part, at.row, at.column, at.batch, refused ? "refused" : "kept", after.verdict().moduli,
            found, wanted.high + wanted.low, magnitude);
      }
      if (!isFinite || magnitude < 0x1p-900) continue;
      const double units = error / magnitude / kRoundoff;
      errors.worst = std::max(errors.worst, units);
      errors.rootMeanSquare += units * units;
      squaredErrors += static_cast<long double>(error) * error;
      squaredValues += static_cast<long double>(wanted.high) * wanted.high;
      largestSquare = std::max(largestSquare, static_cast<long double>(wanted.high) * wanted.high);
      ++count;
    }
  };

  const std::vector<int64_t> rows = spreadOver(p.m, side);
  for (int64_t batch = 0; batch < p.batch; ++batch) {
    for (const int64_t column : spreadOver(p.n, side)) {
      for (const int64_t row : rows) {
        if (isWanted(row, column)) judge({row, column, batch});
      }
    }
  }
  if (count > 0) errors.rootMeanSquare = std::sqrt(errors.rootMeanSquare / count);
  if (squaredValues > 0) {
    errors.normwise = static_cast<double>(std::sqrt(squaredErrors / squaredValues));
    errors.partsThatCount = static_cast<double>(squaredValues / largestSquare);
  }
  return errors;
}

}  // namespace switchblas::test
