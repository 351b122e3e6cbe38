// Races contenders on one problem, as a program would call them: each replays a graph of calls on
// cold operands, with a plain kernel after every call. They take turns, and the median round
// counts.
#pragma once

#include "tools/harness/gpu.hpp"

namespace switchblas::harness {

// From this length on, a program's calls hold the card at its power limit. They are timed in turns
// that are long enough to reach it.
constexpr double kLongCallMicroseconds = 200;
constexpr double kSustainedRoundMicroseconds = 25000;

// What is left after taking off other work is noise below this.
constexpr double kShortestCallMicroseconds = 0.2;

// The defaults are those of the published figures.
struct Effort {
  int rounds = 6;
  double roundMicroseconds = 3000;  // a round has as many calls as take about this long
  int minCalls = 2;
  int maxCalls = 100;
  bool eager = false;       // call from the host instead of replaying a graph
  bool backToBack = false;  // no kernel between calls, and short rounds for long calls too
  bool warm = false;        // one set of operands, left in L2
  int heldSms = 0;
  // Long calls take no turns. In turns, one that draws less power inherits the other's lower clock.
  bool apart = false;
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
  using Job = std::function<void()>;

  std::vector<double> raceInOrder(std::span<const Contender> contenders,
                                  std::span<const double> estimates,
                                  std::span<const Operands> operands, const Effort& effort);
  // The median microseconds of each job over the effort's rounds.
  std::vector<double> takeTurns(std::span<const Job> jobs, const Effort& effort);

  const Gpu& gpu_;
  DeviceBuffer flush_;
  std::vector<Event> events_;
};

}  // namespace switchblas::harness
