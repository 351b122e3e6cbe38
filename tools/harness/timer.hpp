// Races contenders on one problem. Each replays a graph of calls on distinct operands after L2 has
// been flushed; they take turns, and the median round counts.
#pragma once

#include "tools/harness/gpu.hpp"

namespace switchblas::harness {

// The defaults are those of the published figures.
struct Effort {
  int rounds = 6;
  double roundMicroseconds = 3000;  // a round has as many calls as take about this long
  int minCalls = 2;
  int maxCalls = 100;
  bool eager = false;  // call from the host instead of replaying a graph
};

class Timer {
 public:
  explicit Timer(const Gpu& gpu);

  // Microseconds per call for each contender. Calls cycle through `operands`. Every contender also
  // runs twice beforehand, to load its code and to size its rounds. A contender's exception passes
  // through, and leaves the timer usable.
  std::vector<double> race(std::span<const Contender> contenders,
                           std::span<const Operands> operands, const Effort& effort = {});

 private:
  using Event = std::unique_ptr<CUevent_st, cudaError_t (*)(cudaEvent_t)>;

  // The median microseconds of each job over `rounds` turns.
  std::vector<double> takeTurns(std::span<const std::function<void()>> jobs, int rounds,
                                bool startIdle);

  const Gpu& gpu_;
  DeviceBuffer flush_;
  std::vector<Event> events_;
};

}  // namespace switchblas::harness
