// Remembers recent choices, so that a repeated call skips the selector. Each thread has its own. It
// is a set-associative table of fixed size, and never allocates.
#pragma once

#include <array>
#include <cstddef>

#include "heuristics/selector.hpp"

namespace switchblas {

class PlanCache {
 public:
  static constexpr size_t kSets = 256;
  static constexpr size_t kWays = 4;

  // Valid until the next insert().
  const Choice* find(const Problem& problem, int device) const {
    const Set& set = sets_[indexOf(problem, device)];
    for (size_t way = 0; way < std::min(set.inserted, kWays); ++way) {
      const Entry& entry = set.entries[way];
      if (entry.problem == problem && entry.device == device) return &entry.choice;
    }
    return nullptr;
  }

  // A full set loses its oldest entry.
  void insert(const Problem& problem, int device, const Choice& choice) {
    Set& set = sets_[indexOf(problem, device)];
    set.entries[set.inserted++ % kWays] = {problem, device, choice};
  }

  void clear() {
    for (Set& set : sets_) set.inserted = 0;
  }

 private:
  struct Entry {
    Problem problem;
    int device = 0;
    Choice choice;
  };

  struct Set {
    size_t inserted = 0;
    std::array<Entry, kWays> entries;
  };

  static size_t indexOf(const Problem& problem, int device) {
    return (ProblemHash{}(problem) + static_cast<size_t>(device)) % kSets;
  }

  std::array<Set, kSets> sets_;
};

}  // namespace switchblas
