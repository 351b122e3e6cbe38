// The last step of every call: the statistics, and the log if the user asked for one.
#pragma once

#include <cstdint>

#include "runtime/outcome.hpp"
#include "runtime/settings.hpp"

namespace switchblas {

struct Statistics {
  uint64_t served = 0;
  uint64_t forwarded = 0;
  uint64_t refused = 0;
  uint64_t byUserTable = 0;
  uint64_t agreed = 0;
  uint64_t differed = 0;
  uint64_t unchecked = 0;
};

// `function` is the entry point's name.
void report(const char* function, const Outcome& outcome, const Settings& settings);

Statistics statistics();

}  // namespace switchblas
