#include "heuristics/plan_search.hpp"

#include <algorithm>
#include <cmath>

#include "core/integer_math.hpp"
#include "core/legality.hpp"
#include "heuristics/handicap.hpp"
#include "heuristics/ranker.hpp"
#include "methods/accuracy_rules.hpp"

namespace switchblas {
namespace {

constexpr std::array kLayouts{Layout::nn, Layout::nt, Layout::tn, Layout::tt};
constexpr int kMostSplitWaves = 3;
constexpr int kMostWavesToSplit = 10;
// The median of 16-bit calls that read C on that way out. Activations and FP8 are assumed alike.
constexpr double kCostOfSlowEpilogue = 0.14;

// What a forecast adds to our time, so that 97% of calls reach 0.95 of cuBLAS's speed.
struct Caution {
  double share;
  double microseconds;
  double shareOfWriting;  // of the time that D takes to reach DRAM
};
constexpr Caution kUsualCaution{0.015, 0.15, 0};
// Fewer such calls were timed, and C costs most where the result is large and k is short.
constexpr Caution kCautionWithC{0.025, 0.3, 0.3};

size_t slotOf(DataType input, Layout layout) {
  return static_cast<size_t>(input) * kLayouts.size() + static_cast<size_t>(layout);
}

// Tensor cores truncate, so the error of an f32 result grows in step with the length of its sum.
// With an odd operand cuBLAS keeps that length short, and our lead in speed can pay for the same.
bool mustMatchShortSums(const KernelSpec& spec, const Problem& problem) {
  return sizeOf(problem.input) == 2 && problem.output == DataType::f32 &&
         spec.arithmetic != Arithmetic::cudaCore && !problem.pointerArrays &&
         std::min({problem.alignA, problem.alignB, problem.alignC}) < kFullAlignment;
}

// SGEMM was seen to cut k into up to eight slices, and more where its tiles are few. A sum twice as
// long as those errs 1.4 times as much, and one of 256 terms by under 3e-7.
double longestNativeSum(int64_t k, double outputsPerSm) {
  constexpr double kTilesPerSm = 2.3;
  const double slices = std::max(4.0, kTilesPerSm * 128 * 128 / outputsPerSm);
  return std::clamp(static_cast<double>(k) / slices, 256.0, 2048.0);
}

// With few tiles cuBLAS splits a deep k, and one long f32 sum would round worse than it does.
// Returns how many times longer than it should be the sum of an unsplit plan is.
double excessLengthOfSum(const Workload& work, const Problem& problem) {
  if (problem.output != DataType::f32 || problem.input == DataType::i8 ||
      problem.precision == Precision::tf32)
    return 0;
  if (mustMatchShortSums(work.kernel().spec, problem)) {
    // It was seen to split until each SM has about eight tiles, and two thirds as far is near
    // enough. A slice this short errs by under 3e-7, whatever cuBLAS does.
    constexpr double kTilesPerSm = 5.7;
    constexpr double kShortSlice = 224;
    const double tiles = static_cast<double>(ceilDiv(problem.m, 128)) *
                         static_cast<double>(ceilDiv(problem.n, 128)) *
                         static_cast<double>(problem.batch);
    return std::min(std::ceil(static_cast<double>(problem.k) / kShortSlice),
                    std::floor(kTilesPerSm * work.kernel().device.smCount / tiles + 0.7));
  }
  // cuBLAS splits an SGEMM of several waves, and a product on tensor cores only to fill one.
  const bool isSgemm = problem.input == DataType::f32;
  const double outputsPerSm = static_cast<double>(problem.m) * static_cast<double>(problem.n) *
                              static_cast<double>(problem.batch) / work.kernel().device.smCount;
  if (outputsPerSm > (isSgemm ? 4 : 1) * 128 * 128) return 0;
  if (problem.precision == Precision::native && isSgemm) {
    const int64_t adds = work.steps() * work.kernel().spec.addsPerStep;
    return static_cast<double>(adds) / longestNativeSum(problem.k, outputsPerSm);
  }
  const Arithmetic arithmetic = work.kernel().spec.arithmetic;
  const bool addsOnceAStep = arithmetic == Arithmetic::splitBf16 ||
                             arithmetic == Arithmetic::f16Pair || isFp8(problem.input);
  // The fewer the tiles, the more slices fill the wave.
  constexpr double kFewOutputsPerSm = 512;
  const double length = isSgemm ? 2048 : outputsPerSm < kFewOutputsPerSm ? 1536 : 4096;
  return static_cast<double>(addsOnceAStep ? work.steps() : problem.k) / length;
}

// Calls `visit` with each split worth a look: those that fill the SMs or whole waves, and one that
// keeps f32 sums short.
template <class Visit>
void forEachSplit(const Workload& work, const Problem& problem, Visit visit) {
  const KernelModel& kernel = work.kernel();
  const int64_t wave = kernel.wave;
  const int64_t tiles = work.tiles();
  const int64_t steps = work.steps();
  Plan plan = work.unsplitPlan();
  // Counts come in rising order. More slices are no gain unless the longest gets shorter.
  const auto offer = [&](Reduction reduction, int64_t wanted) {
    const int64_t most = std::min({wanted, steps, int64_t{kMaxSplit}});
    const int fewest = reduction == plan.reduction ? plan.splitK + 1 : 2;
    if (most < fewest) return;
    const auto slices = static_cast<int>(ceilDiv(steps, ceilDiv(steps, most)));
    if (slices < fewest) return;
    plan.reduction = reduction;
    plan.splitK = slices;
    visit(plan);
  };

  // Past one wave, a split pays only by leaving less of the last one empty.
  const auto offerFullerWaves = [&](Reduction reduction) {
    constexpr double kClearGain = 0.96;
    const auto wavesOf = [&](int slices) {
      return static_cast<double>(ceilDiv(tiles * slices, wave)) / slices;
    };
    double fewest = wavesOf(1);
    for (int slices = 2; slices <= kMaxClusterSplit && tiles < kMostWavesToSplit * wave; ++slices) {
      if (wavesOf(slices) > kClearGain * fewest) continue;
      fewest = wavesOf(slices);
      offer(reduction, slices);
    }
  };

  if (kernel.spec.reducesInCluster) {
    for (int size = 2; size <= kMaxClusterSplit && tiles * size <= kMostSplitWaves * wave; ++size) {
      offer(Reduction::cluster, size);
    }
    if (tiles > wave) offerFullerWaves(Reduction::cluster);
  }
  if (!kernel.spec.splitsK) return;
  if (tiles <= wave) {
    const int64_t sms = wave / kernel.resident;
    for (const int64_t blocks : {sms / 4, sms / 2, sms, std::min(2 * sms, wave), wave, 2 * wave}) {
      offer(Reduction::twoPass, blocks / tiles);
    }
    if (4 * tiles > wave) offer(Reduction::twoPass, kMostSplitWaves * wave / tiles);
  } else {
    offerFullerWaves(Reduction::twoPass);
  }
  if (const auto slices = std::llround(excessLengthOfSum(work, problem)); slices > 1) {
    offer(Reduction::twoPass, roundUp(tiles * slices, wave) / tiles);
  }
  // The least that a product with a vector may have, where none of the above reaches it.
  if (const int64_t slices = fewestSlices(kernel.spec, problem); slices > 1) {
    if (kernel.spec.reducesInCluster && slices <= kMaxClusterSplit &&
        tiles * slices > kMostSplitWaves * wave) {
      visit(Plan{plan.kernel, static_cast<int>(slices), Reduction::cluster, plan.band});
    }
    if (plan.reduction != Reduction::twoPass || plan.splitK < slices) {
      visit(Plan{plan.kernel, static_cast<int>(slices), Reduction::twoPass, plan.band});
    }
  }
}

// The predicted time, with what it leaves out: the host's time, a slow epilogue, and accuracy.
double scoreOf(const Workload& work, const Plan& plan, const Problem& problem) {
  const int extraLaunches =
      (plan.reduction == Reduction::twoPass ? 1 : 0) + (work.repacks() ? 1 : 0);
  const double excess = excessLengthOfSum(work, problem) / plan.splitK;
  double penalty = 0;
  if (excess > 1) {
    const bool isStrict = mustMatchShortSums(work.kernel().spec, problem);
    penalty = (isStrict ? 2 : 0.12) * std::log2(excess);
  }
  if (isSlowedByEpilogue(work.kernel().spec, plan, problem)) penalty += kCostOfSlowEpilogue;
  return (work.microseconds(plan) * (1 + penalty) + extraLaunches * kExtraLaunchMicroseconds) *
         handicapOf(work.kernel().spec, problem);
}

// The few plans that score best, and not far behind the first.
class Leaders {
 public:
  static constexpr size_t kMost = 4;

  struct Entry {
    double score = 0;
    const Workload* work = nullptr;
    Plan plan;
  };

  explicit Leaders(size_t places) : places_(places) { entries_.reserve(places + 1); }

  // What a score must be under to enter.
  double bar() const { return bar_; }

  // A split may be offered twice.
  void add(const Entry& entry) {
    if (std::ranges::count(entries_, entry.plan, &Entry::plan) > 0) return;
    entries_.insert(std::ranges::upper_bound(entries_, entry.score, {}, &Entry::score), entry);
    bar_ = entries_.front().score * kFarBehind;
    if (entries_.size() > places_) entries_.pop_back();
    while (entries_.back().score > bar_) entries_.pop_back();
    if (entries_.size() == places_) bar_ = entries_.back().score;
  }

  // Null if there is none.
  const Entry* winner(std::span<const float> weights, const Problem& problem) const {
    if (entries_.size() <= 1) return entries_.empty() ? nullptr : &entries_.front();
    std::vector<double> scores;
    scores.reserve(entries_.size());
    for (const auto& [score, work, plan] : entries_) {
      const ranker::Pass pass(weights, ranker::featuresOf(*work, plan, problem));
      scores.push_back(std::log(score) + pass.output);
    }
    return &entries_[static_cast<size_t>(std::ranges::min_element(scores) - scores.begin())];
  }

 private:
  static constexpr double kFarBehind = 1.12;

  size_t places_;
  std::vector<Entry> entries_;  // the best first
  double bar_ = std::numeric_limits<double>::infinity();
};

}  // namespace

std::string toString(const Plan& plan, std::span<const KernelSpec> specs) {
  if (!plan.hasKernel()) return std::string(nameOf(plan.method)) + " by products";
  std::string text = specs[static_cast<size_t>(plan.kernel)].name;
  if (plan.splitK == 1) return text;
  return text + ", split " + std::to_string(plan.splitK) + " (" +
         std::string(nameOf(plan.reduction)) + ")";
}

PlanSearch::PlanSearch(std::span<const KernelSpec> specs, const DeviceInfo& device,
                       const ModelConstants& constants, std::span<const float> ranker,
                       const KernelFilter& isLeftOut)
    : ranker_(ranker) {
  kernels_.reserve(specs.size());
  for (const KernelSpec& spec : specs) {
    const size_t index = kernels_.size();
    kernels_.emplace_back(spec, device, static_cast<int>(index), factorsOf(constants, spec));
    if (spec.isOneStepOfMany() || (isLeftOut && isLeftOut(spec))) continue;
    const auto enter = [&](DataType input) {
      for (const Layout layout : kLayouts) {
        const size_t slot = slotOf(input, layout);
        if (slot >= byTypeAndLayout_.size()) byTypeAndLayout_.resize(slot + 1);
        if (spec.layout.value_or(layout) == layout) byTypeAndLayout_[slot].push_back(index);
      }
    };
    enter(spec.input);
    if (spec.secondInput) enter(*spec.secondInput);
  }
}

std::vector<Workload> PlanSearch::workloadsOf(const Problem& problem) const {
  std::vector<Workload> workloads;
  const size_t slot = slotOf(problem.input, problem.layout);
  if (slot >= byTypeAndLayout_.size()) return workloads;
  workloads.reserve(byTypeAndLayout_[slot].size());
  for (const size_t index : byTypeAndLayout_[slot]) {
    const KernelModel& kernel = kernels_[index];
    // One cluster would already pass a small SM count target.
    if (kernel.spec.cluster.size() > kernel.device.smCount) continue;
    if (whyKernelIsIllegal(kernel.spec, problem, kernel.device).empty()) {
      workloads.emplace_back(kernel, problem);
    }
  }
  return workloads;
}

std::optional<Candidate> PlanSearch::best(const Problem& problem, const Filter& accept) const {
  Leaders leaders(ranker_.empty() ? 1 : Leaders::kMost);
  const auto consider = [&](const Workload& work, const Plan& plan) {
    const double score = scoreOf(work, plan, problem);
    const KernelSpec& spec = work.kernel().spec;
    if (score < leaders.bar() && (accept ? accept(plan) : isAccurateEnough(spec, plan, problem)) &&
        supports(spec, plan, problem, work.kernel().device)) {
      leaders.add({score, &work, plan});
    }
  };

  const std::vector<Workload> workloads = workloadsOf(problem);
  std::vector<std::pair<double, const Workload*>> floors;
  floors.reserve(workloads.size());
  for (const Workload& work : workloads) {
    const KernelModel& kernel = work.kernel();
    consider(work, work.unsplitPlan());
    const bool mayPay = work.steps() > 1 && work.tiles() < int64_t{kMostWavesToSplit} * kernel.wave;
    if (mayPay || fewestSlices(kernel.spec, problem) > 1) {
      floors.emplace_back(work.splitFloor(), &work);
    }
  }

  // Splits are most of the plans, so those of a kernel that cannot lead are never scored.
  std::erase_if(floors, [&](const auto& entry) { return entry.first >= leaders.bar(); });
  std::ranges::sort(floors);
  for (const auto& [floor, work] : floors) {
    if (floor >= leaders.bar()) break;
    forEachSplit(*work, problem,
                 [&consider, work = work](const Plan& plan) { consider(*work, plan); });
  }
  const Leaders::Entry* const winner = leaders.winner(ranker_, problem);
  if (winner == nullptr) return std::nullopt;
  return Candidate{winner->plan, winner->work->microseconds(winner->plan)};
}

double PlanSearch::microseconds(const Plan& plan, const Problem& problem) const {
  if (!plan.hasKernel()) return 0;
  return Workload(kernels_[static_cast<size_t>(plan.kernel)], problem).microseconds(plan);
}

float PlanSearch::slowdown(const Plan& plan, const Problem& problem,
                           std::span<const float> forecaster) const {
  const Workload work(kernels_[static_cast<size_t>(plan.kernel)], problem);
  const float ofBursts =
      std::exp(ranker::forecastOf(forecaster, ranker::forecastFeaturesOf(work, plan, problem)));
  const Caution caution = problem.readsC ? kCautionWithC : kUsualCaution;
  const Load load = work.load(plan);
  const double added = caution.microseconds + caution.shareOfWriting * load[Term::write];
  const double predicted = predictMicroseconds(load, work.kernel().factors);
  return ofBursts * static_cast<float>(1 + caution.share + added / predicted);
}

std::vector<Candidate> PlanSearch::all(const Problem& problem) const {
  std::vector<Candidate> candidates;
  for (const Workload& work : workloadsOf(problem)) {
    const auto add = [&](const Plan& plan) {
      const KernelSpec& spec = work.kernel().spec;
      if (isAccurateEnough(spec, plan, problem) &&
          supports(spec, plan, problem, work.kernel().device)) {
        candidates.push_back({plan, work.microseconds(plan)});
      }
    };
    add(work.unsplitPlan());
    forEachSplit(work, problem, add);
  }
  std::ranges::stable_sort(candidates, {}, &Candidate::microseconds);
  return candidates;
}

}  // namespace switchblas
