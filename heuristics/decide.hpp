// The one decision about a normalised call: which of our plans runs, or why cuBLAS does. Dispatch,
// `switchblas explain` and the query API all ask here.
#pragma once

#include "heuristics/selector.hpp"

namespace switchblas {

// A smaller gap is within the noise of the tuner's timings.
constexpr float kClearlySlower = 1.025F;

struct Decision {
  // Null if the call is ours.
  const char* whyCublas = nullptr;
  bool isForSpeed = false;  // although a plan covers it

  // The rest holds only for a call that is ours.
  Choice choice;
  int64_t scratchBytes = 0;
  // The choice as it is reported. Where it has no kernel, its first product lends it one, and its
  // source too unless a table decided.
  Choice shown;
};

// With `insists`, cuBLAS gets only what no plan covers.
Decision decide(const Call& call, const Chooser& chooser, bool insists);

}  // namespace switchblas
