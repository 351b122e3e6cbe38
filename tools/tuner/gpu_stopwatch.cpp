#include "tools/tuner/gpu_stopwatch.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "tools/harness/fill.hpp"
#include "tools/harness/other_work.hpp"
#include "tools/harness/timer.hpp"

namespace switchblas::tuner {
namespace {

constexpr int kFlushesOfL2 = 3;

// Each burst has two stamps. Before them come these, with nothing between, to time a stamp itself,
// and one more after a row of plain kernels, to time those.
constexpr size_t kIdleStamps = 8;
constexpr size_t kLeadingStamps = kIdleStamps + 1;
constexpr int kIdleKernels = 8;

double lowMedian(std::vector<double> values) {
  std::ranges::sort(values);
  return values[(values.size() - 1) / 2];
}

int callsOf(const Burst& burst) { return burst.calls + (burst.warmUp ? 1 : 0); }

}  // namespace

std::optional<Choice> GpuStopwatch::CachedChooser::choose(const Problem& problem) const {
  const auto [entry, isNew] = choices_.try_emplace(problem);
  if (isNew) entry->second = source_.choose(problem);
  return entry->second;
}

GpuStopwatch::GpuStopwatch(const harness::Gpu& gpu, bool backToBack)
    : gpu_(gpu),
      backToBack_(backToBack),
      arena_(gpu),
      cublas_(gpu, harness::BlasLibrary::Kind::cublas),
      oracle_(gpu),
      runner_(gpu),
      flush_(kFlushesOfL2 * gpu.device().l2Bytes) {
  harness::fill(gpu, flush_.data(), DataType::i8, flush_.bytes(), harness::Distribution::uniform);
}

// The oracle judges the bare product, and the bursts have the epilogue too.
void GpuStopwatch::prepare(const Problem& problem, const Chooser& chooser) {
  problem_ = problem;
  spread_ = harness::widestSpreadOf(problem);
  chooser_.emplace(chooser);
  const Problem bare = withoutEpilogue(problem);
  operands_ = arena_.operandsFor(bare, spread_);
  oracle_.expect(bare, operands_.front(), spread_);
  arena_.addEpilogue(operands_, problem);
  cublasError_.reset();
  try {
    // These also let cuBLAS load its kernels outside a capture.
    cublasError_ = oracle_.errorOf(cublas_.contender(bare, spread_)).normwise;
    if (problem != bare) cublas_.contender(problem, spread_)(operands_.front());
    cublasServes_ = true;
  } catch (const harness::CallRefused&) {
    cublasServes_ = false;
  }
}

harness::Contender GpuStopwatch::contenderOf(const Burst& burst) const {
  if (burst.plan) return runner_.contender(problem_, *burst.plan, *chooser_, spread_);
  if (!cublasServes_) throw harness::CallRefused("cuBLAS refuses this problem");
  return cublas_.contender(problem_, spread_);
}

void GpuStopwatch::enqueue(const Burst& burst, size_t index) {
  const harness::Contender contender = contenderOf(burst);
  const auto call = [&] {
    contender(burst.isWarm ? operands_.front() : operands_[callCount_++ % operands_.size()]);
  };
  int64_t* const stamps = stamps_.data<int64_t>() + kLeadingStamps + 2 * index;
  if (burst.warmUp) call();
  stampTime(gpu_, stamps);
  for (int done = 0; done < burst.calls; ++done) {
    // The stamps are plain kernels too.
    if (done > 0 && !backToBack_) harness::launchPlainKernel(gpu_);
    call();
  }
  stampTime(gpu_, stamps + 1);
}

void GpuStopwatch::stampIdle() {
  for (size_t stamp = 0; stamp < kIdleStamps; ++stamp) {
    stampTime(gpu_, stamps_.data<int64_t>() + stamp);
  }
  for (int kernel = 0; kernel < kIdleKernels; ++kernel) harness::launchPlainKernel(gpu_);
  stampTime(gpu_, stamps_.data<int64_t>() + kIdleStamps);
}

void GpuStopwatch::runEagerly(std::span<const Burst> bursts, std::span<Reading> readings) {
  harness::readThrough(gpu_, flush_);
  stampIdle();
  for (size_t index = 0; index < bursts.size(); ++index) {
    try {
      if (readings[index].failure.empty()) enqueue(bursts[index], index);
    } catch (const std::runtime_error& error) {
      readings[index].failure = error.what();
      checkHealth();
    }
  }
}

// A graph has no more calls than the arena has sets, so small operands stay cold throughout.
std::deque<harness::Graph> GpuStopwatch::capture(std::span<const Burst> bursts,
                                                 std::span<Reading> readings) {
  std::deque<harness::Graph> graphs;
  for (size_t first = 0; first < bursts.size();) {
    size_t next = first;
    bool captured = false;
    const auto enqueueSome = [&] {
      if (first == 0) stampIdle();
      for (int calls = 0; next < bursts.size(); ++next) {
        calls += callsOf(bursts[next]);
        if (calls > harness::Arena::kMaxSets && next > first) break;
        if (readings[next].failure.empty()) enqueue(bursts[next], next);
      }
      captured = true;
    };
    try {
      graphs.emplace_back(gpu_, enqueueSome);
      first = next;
    } catch (const std::runtime_error& error) {
      // A burst that cannot be launched spoils its graph, which is captured again without it.
      if (captured || !readings[next].failure.empty()) throw;
      readings[next].failure = error.what();
      checkHealth();
    }
  }
  return graphs;
}

std::vector<Reading> GpuStopwatch::time(std::span<const Burst> bursts, int rounds) {
  std::vector<Reading> readings(bursts.size());
  if (bursts.empty()) return readings;
  const auto stampCount = static_cast<int64_t>(kLeadingStamps + 2 * bursts.size());
  stamps_.reserve(stampCount * int64_t{sizeof(int64_t)});
  const bool isEager = problem_.form == Form::grouped;
  const auto graphs = isEager ? std::deque<harness::Graph>() : capture(bursts, readings);
  // Untimed, since first calls choose plans and load kernels.
  if (isEager) runEagerly(bursts, readings);

  std::vector<double> idle;
  std::vector<double> plain;
  std::vector<std::vector<double>> spans(bursts.size());
  for (int round = 0; round < rounds; ++round) {
    if (isEager) runEagerly(bursts, readings);
    for (const harness::Graph& graph : graphs) {
      harness::readThrough(gpu_, flush_);
      graph.launch();
    }
    const auto stamps = gpu_.download<int64_t>(stamps_.data(), stampCount);
    const auto after = [&stamps](size_t stamp) {
      return static_cast<double>(stamps[stamp + 1] - stamps[stamp]) / 1000;
    };
    for (size_t stamp = 0; stamp + 1 < kIdleStamps; ++stamp) idle.push_back(after(stamp));
    plain.push_back(after(kIdleStamps - 1));
    for (size_t index = 0; index < bursts.size(); ++index) {
      if (readings[index].failure.empty())
        spans[index].push_back(after(kLeadingStamps + 2 * index));
    }
  }

  const double overhead = lowMedian(idle);
  const double between = backToBack_ ? 0 : (lowMedian(plain) - overhead) / kIdleKernels;
  for (size_t index = 0; index < bursts.size(); ++index) {
    if (spans[index].empty()) continue;
    const int calls = bursts[index].calls;
    readings[index].microseconds =
        std::max((lowMedian(spans[index]) - overhead - between * (calls - 1)) / calls,
                 harness::kShortestCallMicroseconds);
  }
  return readings;
}

Inaccuracy GpuStopwatch::inaccuracyOf(const Plan& plan) {
  const double error = oracle_.errorOf(contenderOf({plan})).normwise;
  if (harness::isAcceptable(problem_, error, cublasError_.value_or(0))) return {};
  if (!cublasError_) return {fmt::format("its error is {:.2g}", error)};
  return {fmt::format("its error is {:.2g} and cuBLAS's is {:.2g}", error, *cublasError_),
          harness::isGrosslyWrong(problem_, error, *cublasError_)};
}

}  // namespace switchblas::tuner
