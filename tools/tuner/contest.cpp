#include "tools/tuner/contest.hpp"

#include <fnmatch.h>

#include <algorithm>
#include <cmath>
#include <ranges>
#include <set>
#include <stdexcept>

#include "core/schedule.hpp"
#include "heuristics/decide.hpp"
#include "heuristics/handicap.hpp"
#include "tools/harness/timer.hpp"

namespace switchblas::tuner {
namespace {

// How long a burst should last, and the most calls that it may take to get there.
struct Length {
  double microseconds = 0;
  int calls = 0;
};

constexpr Length kScreening{60, 8};
constexpr Length kFinal{250, 18};
constexpr Length kSustainedFinal{harness::kSustainedRoundMicroseconds, 125};
constexpr double kShortCall = 40;      // microseconds; below this, cold code and stray delays show
constexpr double kLongCall = 2000;     // above this, every round is dear
constexpr double kScreeningCap = 2e5;  // microseconds for all the plans of a shape
constexpr size_t kFewestCandidates = 8;
constexpr size_t kFinalists = 4;
constexpr double kNeverSlowerThan = 10;  // times the best, by their predictions

Burst burstOf(const std::optional<Plan>& plan, double microseconds, Length length) {
  const double calls =
      std::clamp<double>(std::round(length.microseconds / microseconds), 1, length.calls);
  return {plan, static_cast<int>(calls), microseconds < 2 * kShortCall};
}

int finalRounds(double microseconds) { return microseconds < kLongCall ? 5 : 3; }

// The model is least sure of short calls, which are also the cheapest to try.
double hopelessAbove(double best) {
  return best * std::clamp(2.5 + 150 / best, 2.5, kNeverSlowerThan);
}

class Heat {
 public:
  Heat(const Contest& contest, const harness::Shape& shape)
      : contest_(contest), problem_(shape.problem), result_{shape, contest.device} {}

  ShapeTimings run() {
    listCandidates();
    contest_.stopwatch.prepare(problem_, contest_.selector);
    screen(shortlist());
    if (timings_.empty()) throw std::runtime_error("no plan runs");
    screen(moreSplitsOfLeaders());
    raceFinalists();
    if (contest_.rules.isThorough) breakTiesWarm();
    dropWrongLeaders();
    tryBands();
    result_.timings = std::move(timings_);
    return std::move(result_);
  }

 private:
  const KernelSpec& specOf(const Plan& plan) const {
    return contest_.specs[static_cast<size_t>(plan.kernel)];
  }

  bool isSkipped(const Plan& plan) const {
    return plan.hasKernel() &&
           fnmatch(contest_.rules.skip.c_str(), specOf(plan).name.c_str(), FNM_CASEFOLD) == 0;
  }

  // The model is fitted to no timings of such a plan.
  bool isRoughlyPredicted(const Plan& plan) const {
    if (!plan.hasKernel()) return true;
    const KernelSpec& spec = specOf(plan);
    return spec.isOneStepOfMany() || (spec.form == Form::complex && !spec.universal);
  }

  void listCandidates() {
    candidates_ = contest_.selector.rank(problem_, std::numeric_limits<size_t>::max());
    std::erase_if(candidates_, [this](const Candidate& each) { return isSkipped(each.plan); });
    if (candidates_.empty()) throw std::runtime_error("no kernel serves it");
    // A rough prediction neither rules out the fitted ones, nor is ruled out by a narrow gap.
    const double best = candidates_.front().microseconds;
    const auto fitted = std::ranges::find_if(candidates_, [this](const Candidate& each) {
      return !isRoughlyPredicted(each.plan) && !specOf(each.plan).universal;
    });
    const double limit = hopelessAbove(fitted == candidates_.end() ? best : fitted->microseconds);
    std::erase_if(candidates_, [&](const Candidate& each) {
      return each.microseconds > kNeverSlowerThan * best ||
             (each.microseconds > limit && !isRoughlyPredicted(each.plan));
    });
  }

  // The best plan of every kernel, and its best with each other reduction where that is promising.
  // The selector's own choice leads, so that the timings can score it. Rough predictions are next.
  std::vector<Candidate> shortlist() const {
    constexpr double kSecondPlanHandicap = 1.25;
    const double best = candidates_.front().microseconds;
    std::multimap<double, Candidate> ordered;
    const Plan chosen = contest_.selector.choose(problem_).value().plan;
    if (!isSkipped(chosen)) ordered.emplace(0, Candidate{chosen, best});
    std::set<int> kernels;
    std::set<std::pair<int, Reduction>> ways;
    for (const Candidate& each : candidates_) {
      const bool isRough = isRoughlyPredicted(each.plan);
      const bool newKernel = kernels.insert(each.plan.kernel).second || !each.plan.hasKernel();
      const bool newWay = ways.emplace(each.plan.kernel, each.plan.reduction).second;
      const bool promising = newKernel || (newWay && each.microseconds < 2 * best);
      if (each.plan == chosen || !promising) continue;
      const double order = each.microseconds * (newKernel ? 1 : kSecondPlanHandicap);
      ordered.emplace(isRough && newKernel ? 0 : order, each);
    }
    std::vector<Candidate> list;
    double total = 0;
    for (const auto& [order, each] : ordered) {
      total += each.microseconds;
      if (list.size() >= kFewestCandidates && total > kScreeningCap) break;
      if (list.size() < contest_.rules.candidates) list.push_back(each);
    }
    return list;
  }

  std::vector<Candidate> moreSplitsOfLeaders() const {
    constexpr size_t kLeaders = 3;
    const double best = timings_.front().microseconds;
    const size_t most =
        std::min(contest_.rules.candidates / 2, static_cast<size_t>(kScreeningCap / 4 / best));
    std::set<int> leaders;
    for (const Timing& timing : timings_) {
      if (leaders.size() < kLeaders && timing.microseconds < 1.3 * best)
        leaders.insert(timing.plan.kernel);
    }
    std::vector<Candidate> list;
    for (const Candidate& each : candidates_) {
      if (list.size() < most && leaders.contains(each.plan.kernel) &&
          std::ranges::count(tried_, each.plan) == 0) {
        list.push_back(each);
      }
    }
    return list;
  }

  // Infinite for a burst that fails.
  std::vector<double> time(std::span<const Burst> bursts, int rounds) {
    std::vector<double> times;
    for (const Reading& reading : contest_.stopwatch.time(bursts, rounds)) {
      const std::optional<Plan>& plan = bursts[times.size()].plan;
      if (!reading.failure.empty() && plan) drop(*plan, "fails: " + reading.failure);
      times.push_back(reading.failure.empty() ? reading.microseconds : INFINITY);
    }
    return times;
  }

  void drop(const Plan& plan, const std::string& why) const {
    contest_.report(toString(problem_) + ": dropping " + toString(plan, contest_.specs) +
                    ", which " + why);
  }

  void screen(const std::vector<Candidate>& list) {
    std::vector<Burst> bursts;
    for (const Candidate& each : list) {
      bursts.push_back(burstOf(each.plan, each.microseconds, kScreening));
      tried_.push_back(each.plan);
    }
    const auto times = time(bursts, candidates_.front().microseconds < kShortCall ? 2 : 1);
    for (size_t index = 0; index < list.size(); ++index)
      timings_.push_back({list[index].plan, times[index]});
    sortTimings(timings_.size());
  }

  double costOf(const Timing& timing) const {
    if (!timing.plan.hasKernel()) return timing.microseconds;
    const KernelSpec& spec = specOf(timing.plan);
    const auto scratch = layOutScratch(problem_, spec, timing.plan).value();
    const int passes =
        (scratch.partialBytes > 0 ? 1 : 0) + (scratch.bytes() > scratch.partialBytes ? 1 : 0);
    return timing.microseconds * handicapOf(spec, problem_) + passes * kExtraLaunchMicroseconds;
  }

  // Sorts the first `count`, and drops those that failed.
  void sortTimings(size_t count) {
    std::ranges::stable_sort(std::span(timings_).first(count), {},
                             [this](const Timing& timing) { return costOf(timing); });
    eraseFailed();
  }

  void eraseFailed() {
    std::erase_if(timings_, [](const Timing& timing) { return std::isinf(timing.microseconds); });
  }

  void raceFinalists() {
    const double best = timings_.front().microseconds;
    const bool sustains = contest_.rules.isThorough && best >= harness::kLongCallMicroseconds;
    const Length length = sustains ? kSustainedFinal : kFinal;
    std::vector<Burst> bursts;
    for (const Timing& timing : timings_) {
      if (bursts.size() == kFinalists || timing.microseconds > (sustains ? 1.05 : 1.2) * best)
        break;
      bursts.push_back(burstOf(timing.plan, best, length));
    }
    const size_t finalists = bursts.size();
    bursts.push_back(burstOf(std::nullopt, sustains ? best : 2 * best, length));
    const std::vector<double> times = time(bursts, sustains ? 3 : finalRounds(best));
    if (std::isfinite(times.back())) result_.cublasMicroseconds = times.back();

    // The clock drifts between screening and the final, so the other times move with the
    // finalists'.
    std::vector<double> drifts;
    for (size_t index = 0; index < finalists; ++index) {
      drifts.push_back(times[index] / timings_[index].microseconds);
    }
    std::ranges::sort(drifts);
    const double drift = drifts[(finalists - 1) / 2];
    for (size_t index = 0; index < timings_.size(); ++index) {
      double& microseconds = timings_[index].microseconds;
      microseconds = index < finalists ? times[index] : microseconds * drift;
    }
    sortTimings(finalists);
  }

  // Plans that tie on operands from DRAM can differ by a third once those are in L2.
  void breakTiesWarm() {
    constexpr double kTie = 1.05;
    constexpr size_t kMostRivals = 12;
    constexpr double kWarmShare = 0.2;  // of a program's calls
    if (timings_.empty() || timings_.front().microseconds >= kShortCall) return;
    const Timing leader = timings_.front();
    std::vector<size_t> rivals;
    std::vector<Burst> bursts;
    for (size_t index = 0; index < timings_.size() && rivals.size() < kMostRivals; ++index) {
      if (costOf(timings_[index]) > kTie * costOf(leader)) continue;
      rivals.push_back(index);
      bursts.push_back(burstOf(timings_[index].plan, leader.microseconds, kFinal));
    }
    if (rivals.size() < 2) return;
    const std::vector<double> cold = time(bursts, 3);
    for (Burst& burst : bursts) burst.isWarm = true;
    const std::vector<double> warm = time(bursts, 3);
    const auto asInFinal = [&](size_t rival) {
      return leader.microseconds * cold[rival] / cold[0];
    };
    const auto blended = [&](size_t rival) -> double {
      // A row that is slower than cuBLAS would send the call there.
      const double cublas = result_.cublasMicroseconds;
      const bool losesCall = leader.microseconds <= kClearlySlower * cublas && rival > 0 &&
                             asInFinal(rival) > std::max(cublas, leader.microseconds);
      if (losesCall) return INFINITY;
      return costOf({timings_[rivals[rival]].plan,
                     (1 - kWarmShare) * cold[rival] + kWarmShare * warm[rival]});
    };
    const size_t best = std::ranges::min(std::views::iota(size_t{0}, rivals.size()), {}, blended);
    for (size_t rival = 0; rival < rivals.size(); ++rival) {
      if (std::isinf(cold[rival] + warm[rival])) timings_[rivals[rival]].microseconds = INFINITY;
    }
    if (std::isfinite(cold.front() + blended(best))) {
      const auto winner = timings_.begin() + static_cast<ptrdiff_t>(rivals[best]);
      winner->microseconds = asInFinal(best);
      std::rotate(timings_.begin(), winner, winner + 1);
    }
    eraseFailed();
  }

  void dropWrongLeaders() {
    for (; !timings_.empty(); timings_.erase(timings_.begin())) {
      const auto [why, isGross] = contest_.stopwatch.inaccuracyOf(timings_.front().plan);
      if (why.empty()) return;
      if (isGross && contest_.rules.onGrossError) {
        contest_.rules.onGrossError(problem_, timings_.front().plan, why);
      }
      drop(timings_.front().plan, "is inaccurate: " + why);
    }
    throw std::runtime_error("no plan is accurate enough");
  }

  // A band only reorders tiles, so the winner's check still holds.
  void tryBands() {
    constexpr double kClearGain = 0.99;
    const Timing winner = timings_.front();
    if (problem_.form != Form::real || isRoughlyPredicted(winner.plan)) return;
    const KernelSpec& spec = specOf(winner.plan);
    const int64_t across = ceilDiv(problem_.n, spec.tile.n * spec.cluster.n);
    const int64_t tiles = tileCount(problem_, spec) / problem_.batch;
    if (!hasSchedule(spec) || tiles <= tilesPerWave(spec, contest_.device) || tiles == across)
      return;

    const int64_t usual = std::min<int64_t>(winner.plan.band, across);
    std::set<int64_t> bands{1, ceilDiv(usual, 2), std::min(2 * usual, across), across};
    bands.erase(usual);
    if (bands.empty()) return;
    std::vector<Burst> bursts{burstOf(winner.plan, winner.microseconds, kFinal)};
    for (const int64_t band : bands) {
      bursts.push_back(bursts.front());
      bursts.back().plan->band = static_cast<int>(band);
    }
    const std::vector<double> times = time(bursts, 3);
    const auto fastest = static_cast<size_t>(std::ranges::min_element(times) - times.begin());
    if (std::isinf(times.front()) || times[fastest] > kClearGain * times.front()) return;
    timings_.insert(timings_.begin(),
                    {*bursts[fastest].plan, winner.microseconds * times[fastest] / times.front()});
  }

  const Contest& contest_;
  const Problem& problem_;
  ShapeTimings result_;
  std::vector<Candidate> candidates_;  // the shortest predicted time first
  std::vector<Plan> tried_;
  std::vector<Timing> timings_;  // the leader first
};

}  // namespace

ShapeTimings Contest::run(const harness::Shape& shape) const { return Heat(*this, shape).run(); }

}  // namespace switchblas::tuner
