#include "tools/harness/timer.hpp"

#include <algorithm>
#include <deque>

#include "tools/harness/fill.hpp"

namespace switchblas::harness {
namespace {

constexpr int kFlushesOfL2 = 3;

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
  std::vector<std::function<void()>> jobs;
  for (const Contender& contender : contenders) {
    jobs.emplace_back([&contender, operands] { contender(operands.front()); });
    jobs.back()();
  }
  const std::vector<double> estimates = takeTurns(jobs, 1, false);

  std::vector<int> calls;
  std::deque<Graph> graphs;
  for (size_t index = 0; index < contenders.size(); ++index) {
    const int count = static_cast<int>(std::clamp<double>(
        effort.roundMicroseconds / estimates[index], effort.minCalls, effort.maxCalls));
    calls.push_back(count);
    jobs[index] = [&contender = contenders[index], operands, count] {
      for (int call = 0; call < count; ++call) contender(operands[call % operands.size()]);
    };
    if (effort.eager) continue;
    jobs[index] = [&graph = graphs.emplace_back(gpu_, jobs[index])] { graph.launch(); };
  }

  std::vector<double> times = takeTurns(jobs, effort.rounds, effort.eager);
  for (size_t index = 0; index < times.size(); ++index) times[index] /= calls[index];
  return times;
}

// Unless jobs start on an idle GPU, the host runs ahead and its own time is not counted.
std::vector<double> Timer::takeTurns(std::span<const std::function<void()>> jobs, int rounds,
                                     bool startIdle) {
  const size_t turns = jobs.size() * static_cast<size_t>(rounds);
  while (events_.size() < 2 * turns) {
    cudaEvent_t event = nullptr;
    check(cudaEventCreate(&event), "creating an event");
    events_.emplace_back(event, cudaEventDestroy);
  }
  for (size_t turn = 0; turn < turns; ++turn) {
    readThrough(gpu_, flush_);
    if (startIdle) gpu_.synchronize();
    check(cudaEventRecord(events_[2 * turn].get(), gpu_.stream()), "starting the clock");
    jobs[turn % jobs.size()]();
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
