// The words of the log: a line for each call, and the table at exit that answers "did it help?".
#pragma once

#include <array>
#include <map>
#include <mutex>
#include <string>
#include <vector>

#include "runtime/outcome.hpp"

namespace switchblas {

std::string describeCall(const char* function, const Outcome& outcome);

// Safe to share among threads.
class Summary {
 public:
  // Shapes past this many still count in the totals, but cannot be among the top shapes.
  static constexpr size_t kMaxShapes = 1 << 14;
  static constexpr size_t kShapesShown = 10;

  void add(const Outcome& outcome);
  std::vector<std::string> lines() const;

 private:
  struct Tally {
    uint64_t calls = 0;
    double flops = 0;
  };
  struct Shape {
    Problem problem;
    std::string_view kernel;  // or its fate, if it had none

    auto operator<=>(const Shape&) const = default;
  };

  mutable std::mutex mutex_;
  std::array<Tally, kFateCount> fates_;
  Tally byUserTable_;
  std::map<std::pair<Fate, std::string_view>, Tally> reasons_;
  std::map<Shape, Tally> shapes_;
};

}  // namespace switchblas
