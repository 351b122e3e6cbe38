// All that the tuner asks of a GPU. Tests give it a simulated one.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "heuristics/selector.hpp"

namespace switchblas::tuner {

// Calls of one plan, with other kernels between them.
struct Burst {
  std::optional<Plan> plan;  // empty: cuBLAS
  int calls = 1;
  bool warmUp = false;  // one untimed call comes first, to fetch the kernel's code
  bool isWarm = false;  // all calls have the same operands; otherwise each has cold ones
};

struct Reading {
  double microseconds = 0;  // per call
  std::string failure;      // why the burst could not run; empty if it did
};

struct Inaccuracy {
  std::string why;  // empty if the answer is about as near the FP64 result as cuBLAS's
  bool isGross = false;
};

class Stopwatch {
 public:
  virtual ~Stopwatch() = default;

  // Sets the problem that the other calls are about. Until the next one, `chooser` gives the plans
  // of the products that a method asks for.
  virtual void prepare(const Problem& problem, const Chooser& chooser) = 0;

  // The bursts take turns for `rounds` rounds, and the median counts (of two, the shorter).
  virtual std::vector<Reading> time(std::span<const Burst> bursts, int rounds) = 0;

  virtual Inaccuracy inaccuracyOf(const Plan& plan) = 0;

  // Throws if an error has left the GPU unusable.
  virtual void checkHealth() = 0;
};

}  // namespace switchblas::tuner
