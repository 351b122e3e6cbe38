// Tells from the order of calls whether several streams share a GPU.
#pragma once

#include <algorithm>
#include <array>
#include <mutex>
#include <optional>

namespace switchblas {

class StreamTurns {
 public:
  // Threads make their calls in runs, so one sign of a crowd holds for this many.
  static constexpr int kCallsRemembered = 64;

  // Notes a call, and says whether streams have lately taken turns. A sign of that is one which
  // returns after two others: a pair, or streams that are used once, often wait for each other.
  bool note(unsigned long long stream) {
    const std::lock_guard lock(mutex_);
    auto* const place = std::find(latest_.begin(), latest_.end() - 1, stream);
    const bool returns = *place == stream && place - latest_.begin() >= 2;
    callsLeft_ = returns ? kCallsRemembered : std::max(callsLeft_ - 1, 0);
    *place = stream;
    std::rotate(latest_.begin(), place, place + 1);
    return callsLeft_ > 0;
  }

 private:
  std::mutex mutex_;
  std::array<std::optional<unsigned long long>, 64> latest_;  // the ids of streams, newest first
  int callsLeft_ = 0;
};

}  // namespace switchblas
