#include "heuristics/decide.hpp"

#include "core/legality.hpp"
#include "core/own_transpose.hpp"
#include "heuristics/neighbours.hpp"
#include "heuristics/tally.hpp"

namespace switchblas {
namespace {

const char* whyNoPlan(const Problem& problem, const Chooser& chooser) {
  if (const char* why = whyFp8ModeIsUncovered(problem)) return why;
  if (!isGemm(problem.operation)) return "no kernel for this memory or GPU";
  return problem.invariance == Invariance::acrossCalls || chooser.isBatchInvariant()
             ? "no batch-invariant kernel for this call, memory or GPU"
             : "no kernel for this GPU";
}

// Our time over that of forwarding, which may need passes around cuBLAS.
float slowdownOf(const Call& call, const Choice& choice) {
  constexpr float kPassMicroseconds = 1.5F;
  if (!mayListGrams(call.problem, call.operands) || choice.slowdown == 0) return choice.slowdown;
  const float passes = call.problem.readsC ? 2 : 1;
  return choice.microseconds / (choice.microseconds / choice.slowdown + passes * kPassMicroseconds);
}

// cuBLAS is the last candidate. Its time is that of the problem's row, or a forecast.
const char* whyCublasIsFaster(const Call& call, const Choice& choice) {
  const Problem& problem = call.problem;
  if (choice.advice == Advice::onlySlowKernelIsAccurate) {
    return "no fast kernel is as accurate as cuBLAS";
  }
  // cuBLAS may read A and B even when there is no product to take.
  if (choice.slowdown == 0 && isSpecial(problem) && problem.k > 0) {
    return "no call like it has been measured against cuBLAS";
  }
  // A user's row was timed on this very card, for this program.
  const float margin = choice.source == Source::userTable ? 1 : kClearlySlower;
  if (slowdownOf(call, choice) <= margin) return nullptr;
  const bool hasRow = choice.source == Source::userTable || choice.source == Source::shippedTable;
  return hasRow ? "cuBLAS measured faster" : "cuBLAS is expected to be faster";
}

}  // namespace

Decision decide(const Call& call, const Chooser& chooser, bool insists) {
  const std::optional<Choice> choice = chooser.choose(call.problem);
  if (!choice) return {whyNoPlan(call.problem, chooser)};
  if (!insists && choice->advice == Advice::architectureNotTuned) {
    return {"no table for this GPU (run `switchblas calibrate`)"};
  }
  if (!insists && !call.staysHere) {
    if (const char* why = whyCublasIsFaster(call, *choice)) return {why, true};
  }

  const Tally tally(call, *choice, chooser);
  if (!tally.isComplete()) return {whyNoPlan(call.problem, chooser)};
  Decision decision{.choice = *choice, .scratchBytes = tally.scratchBytes(), .shown = *choice};
  if (!choice->plan.hasKernel()) {
    decision.shown = tally.firstProduct();
    decision.shown.plan.method = choice->plan.method;
    if (choice->source != Source::rule) decision.shown.source = choice->source;
  }
  return decision;
}

}  // namespace switchblas
