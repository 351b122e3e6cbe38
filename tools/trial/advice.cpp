#include "tools/trial/advice.hpp"

#include <fmt/core.h>

#include "core/integer_math.hpp"
#include "core/operands.hpp"
#include "heuristics/scratch_advice.hpp"

namespace switchblas::trial {
namespace {

constexpr double kWorthSaying = 0.03;  // of the GEMM time
constexpr size_t kHeaviest = 50;

// The share of the GEMM time that a change to some calls would save.
class Savings {
 public:
  Savings(const Trial& trial, const Selector& selector) : selector_(selector) {
    for (const Calls& calls : trial.calls) total_ += microsecondsOf(calls);
  }

  double of(const Calls& calls, const Problem& changed) const {
    if (!calls.isTimed()) return 0;
    const double before = predicted(calls.problem.value());
    const double after = predicted(changed);
    return before > 0 && after > 0 ? (1 - after / before) * microsecondsOf(calls) / total_ : 0;
  }

  ScratchForecast withMoreScratch(std::span<const Calls> heaviest) const {
    ScratchForecast all;
    for (const Calls& calls : heaviest) {
      if (!calls.isTimed()) continue;
      const ScratchForecast one = forecastScratch(calls.problem.value(), selector_);
      if (one.microseconds > 0) all.add(one, microsecondsOf(calls) / one.microseconds);
    }
    all.microseconds = total_;
    return all;
  }

 private:
  static double microsecondsOf(const Calls& calls) {
    return calls.microsecondsInProgram() * static_cast<double>(calls.count());
  }

  // By the model for both, since one may have a measured row and the other none.
  double predicted(const Problem& problem) const {
    const std::vector<Candidate> best = selector_.rank(problem, 1);
    return best.empty() ? 0 : best.front().microseconds;
  }

  const Selector& selector_;
  double total_ = 0;
};

// Only sizes that are leading dimensions need it.
Problem padded(Problem p) {
  const int64_t step = kFullAlignment / sizeOf(p.input);
  const auto pad = [step](uint8_t alignment, int64_t& size) {
    if (alignment < kFullAlignment) size = roundUp(size, step);
  };
  pad(p.alignA, transposesA(p.layout) ? p.k : p.m);
  pad(p.alignB, transposesB(p.layout) ? p.n : p.k);
  pad(p.alignC, p.m);
  p.alignA = p.alignB = p.alignC = kFullAlignment;
  return p;
}

void adviseOnPadding(std::span<const Calls> heaviest, const Savings& savings,
                     std::vector<std::string>& advice) {
  double total = 0;
  double most = 0;
  std::string example;
  for (const Calls& calls : heaviest) {
    if (!calls.isTimed() || calls.problem->form != Form::real) continue;
    const Problem& before = *calls.problem;
    if (before.operation != Operation::gemm) continue;  // its sides cannot be padded one by one
    const Problem after = padded(before);
    const double saving = flopsOf(after) == flopsOf(before) ? 0 : savings.of(calls, after);
    total += std::max(saving, 0.0);
    if (saving <= most) continue;
    most = saving;
    example = fmt::format("{}x{}x{} to {}x{}x{}", before.m, before.n, before.k, after.m, after.n,
                          after.k);
  }
  if (total < kWorthSaying) return;
  advice.push_back(
      fmt::format("Padding odd sizes, such as {}, should save {:.0f}% of the GEMM time.", example,
                  100 * total));
}

void adviseOnScratch(std::span<const Calls> heaviest, const Savings& savings,
                     std::vector<std::string>& advice) {
  if (const auto more = savings.withMoreScratch(heaviest).advice(kWorthSaying)) {
    advice.push_back(more->sentenceOn("the GEMM time"));
  }
}

}  // namespace

std::vector<std::string> adviceFor(const Trial& trial, const Selector& selector) {
  constexpr double kSmallShare = 0.2;
  std::vector<std::string> advice;
  const Problem any{.m = 1, .n = 1, .k = 1};
  if (selector.choose(any).value_or(Choice{}).advice == Advice::architectureNotTuned) {
    return {"This GPU has no table, so cuBLAS gets its calls. Run `switchblas calibrate` once."};
  }
  const Savings savings(trial, selector);
  const auto heaviest = std::span(trial.calls).first(std::min(trial.calls.size(), kHeaviest));
  adviseOnPadding(heaviest, savings, advice);
  adviseOnScratch(heaviest, savings, advice);
  const bool knowsAll = std::ranges::none_of(trial.calls, [](const Calls& calls) {
    return calls.captured > 0 || (calls.canBeRaced() && !calls.isTimed());
  });
  if (knowsAll &&
      gemmTimeOf(trial, &Calls::counted).seconds < kSmallShare * trial.secondsFromFirstCall) {
    advice.push_back(std::string("Most of the run is not in cuBLAS's GEMMs. ") + kOutOfReach);
  }
  return advice;
}

}  // namespace switchblas::trial
