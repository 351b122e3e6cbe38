#include "tools/harness/timer.hpp"

#include <algorithm>
#include <cmath>
#include <deque>

#include "tools/harness/fill.hpp"
#include "tools/harness/other_work.hpp"

namespace switchblas::harness {
namespace {

constexpr int kFlushesOfL2 = 3;
constexpr size_t kTurnsOfHeating = 4;
// Shorter calls race twice, with their graphs made in either order: tenths of a microsecond decide
// them, and no contender should gain from its place.
constexpr double kShortCallMicroseconds = 40;

struct Round {
  int calls = 0;
  int replays = 1;
};

Round roundFor(double microseconds, const Effort& effort, bool sustains) {
  const int calls = static_cast<int>(std::clamp<double>(effort.roundMicroseconds / microseconds,
                                                        effort.minCalls, effort.maxCalls));
  if (!sustains) return {calls};
  return {calls, static_cast<int>(std::ceil(kSustainedRoundMicroseconds / (calls * microseconds)))};
}

void repeat(const std::function<void()>& job, int times) {
  for (int done = 0; done < times; ++done) job();
}

double medianOf(std::vector<double> values) {
  std::ranges::sort(values);
  return (values[(values.size() - 1) / 2] + values[values.size() / 2]) / 2;
}

}  // namespace

Timer::Timer(const Gpu& gpu) : gpu_(gpu), flush_(kFlushesOfL2 * gpu.device().l2Bytes) {
  fill(gpu, flush_.data(), DataType::i8, flush_.bytes(), Distribution::uniform);
}

std::vector<double> Timer::race(std::span<const Contender> contenders,
                                std::span<const Operands> operands, const Effort& effort) {
  if (effort.warm) operands = operands.first(1);
  std::vector<Job> jobs;
  for (const Contender& contender : contenders) {
    jobs.emplace_back([&contender, operands] { contender(operands.front()); });
    jobs.back()();
  }
  launchPlainKernel(gpu_);
  const std::vector<double> estimates = takeTurns(jobs, {.rounds = 1, .warm = effort.warm});
  if (effort.eager || std::ranges::min(estimates) >= kShortCallMicroseconds) {
    return raceInOrder(contenders, estimates, operands, effort);
  }
  std::vector<double> times = raceInOrder(contenders, estimates, operands, effort);
  const std::vector<double> reversed =
      raceInOrder(std::vector(contenders.rbegin(), contenders.rend()),
                  std::vector(estimates.rbegin(), estimates.rend()), operands, effort);
  std::transform(times.begin(), times.end(), reversed.rbegin(), times.begin(),
                 [](double first, double second) { return (first + second) / 2; });
  return times;
}

std::vector<double> Timer::raceInOrder(std::span<const Contender> contenders,
                                       std::span<const double> estimates,
                                       std::span<const Operands> operands, const Effort& effort) {
  const bool sustains = !effort.backToBack && std::ranges::min(estimates) >= kLongCallMicroseconds;

  std::deque<Graph> graphs;
  const auto jobOf = [&](const Contender& contender, Round round) -> Job {
    Job calls = [=, this] {
      for (int call = 0; call < round.calls; ++call) {
        if (contender) contender(operands[call % operands.size()]);
        if (!effort.backToBack) launchPlainKernel(gpu_);
      }
    };
    if (!effort.eager) calls = [&graph = graphs.emplace_back(gpu_, calls)] { graph.launch(); };
    return [=] { repeat(calls, round.replays); };
  };
  std::vector<Round> rounds;
  std::vector<Job> jobs;
  std::vector<Job> plainKernelsAlone;
  double raceMicroseconds = 0;
  for (size_t index = 0; index < contenders.size(); ++index) {
    const Round round = rounds.emplace_back(roundFor(estimates[index], effort, sustains));
    jobs.push_back(jobOf(contenders[index], round));
    if (!effort.backToBack) plainKernelsAlone.push_back(jobOf({}, round));
    raceMicroseconds += estimates[index] * round.calls * round.replays * effort.rounds;
  }

  std::vector<double> times;
  std::vector<double> overheads;
  const std::chrono::duration<double> patience(5 + 100 * raceMicroseconds / 1e6);
  whileHolding({.sms = effort.heldSms, .longest = patience}, [&] {
    overheads = takeTurns(plainKernelsAlone, effort);
    const bool apart = sustains && effort.apart;
    const size_t together = apart ? 1 : jobs.size();
    for (size_t first = 0; first < jobs.size(); first += together) {
      const auto group = std::span<const Job>(jobs).subspan(first, together);
      for (size_t turn = 0; sustains && turn < kTurnsOfHeating; ++turn) group[turn % together]();
      std::ranges::copy(takeTurns(group, effort), std::back_inserter(times));
    }
  });
  overheads.resize(times.size());
  for (size_t index = 0; index < times.size(); ++index) {
    const Round round = rounds[index];
    times[index] = std::max((times[index] - overheads[index]) / (round.calls * round.replays),
                            kShortestCallMicroseconds);
  }
  return times;
}

// Unless jobs start on an idle GPU, the host runs ahead and its own time is not counted.
std::vector<double> Timer::takeTurns(std::span<const Job> jobs, const Effort& effort) {
  const size_t turns = jobs.size() * static_cast<size_t>(effort.rounds);
  while (events_.size() < 2 * turns) {
    cudaEvent_t event = nullptr;
    check(cudaEventCreate(&event), "creating an event");
    events_.emplace_back(event, cudaEventDestroy);
  }
  for (size_t turn = 0; turn < turns; ++turn) {
    const Job& job = jobs[turn % jobs.size()];
    // Either keeps the GPU busy while the host enqueues the turn.
    effort.warm ? job() : readThrough(gpu_, flush_);
    if (effort.eager) gpu_.synchronize();
    check(cudaEventRecord(events_[2 * turn].get(), gpu_.stream()), "starting the clock");
    job();
    check(cudaEventRecord(events_[2 * turn + 1].get(), gpu_.stream()), "stopping the clock");
  }
  gpu_.synchronize();

  std::vector<std::vector<double>> times(jobs.size());
  for (size_t turn = 0; turn < turns; ++turn) {
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, events_[2 * turn].get(), events_[2 * turn + 1].get()),
          "reading the clock");
    times[turn % jobs.size()].push_back(1000.0 * milliseconds);
  }
  std::vector<double> medians(jobs.size());
  std::ranges::transform(times, medians.begin(), medianOf);
  return medians;
}

}  // namespace switchblas::harness
