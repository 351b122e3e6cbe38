// Remembers choices, so that a repeated call skips the selector. Each thread has a small cache that
// needs no lock, and all share a large one behind it.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <mutex>

#include "heuristics/selector.hpp"

namespace switchblas {

// A set-associative table of fixed size, which never allocates.
template <size_t kSets>
class PlanTable {
 public:
  static constexpr size_t kWays = 4;
  static constexpr size_t kCapacity = kSets * kWays;

  // Valid until the next insert().
  const Choice* find(const Problem& problem, const DeviceInfo& device) const {
    const int key = keyOf(device);
    const Set& set = sets_[indexOf(problem, key)];
    for (size_t way = 0; way < std::min(set.inserted, kWays); ++way) {
      const Entry& entry = set.entries[way];
      if (entry.problem == problem && entry.device == key) return &entry.choice;
    }
    return nullptr;
  }

  // A full set loses its oldest entry.
  void insert(const Problem& problem, const DeviceInfo& device, const Choice& choice) {
    const int key = keyOf(device);
    Set& set = sets_[indexOf(problem, key)];
    set.entries[set.inserted++ % kWays] = {problem, key, choice};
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

  // A caller may ask for fewer SMs than its device has.
  static int keyOf(const DeviceInfo& device) { return device.ordinal + (device.smCount << 8); }

  static size_t indexOf(const Problem& problem, int device) {
    return (ProblemHash{}(problem) + static_cast<size_t>(device)) % kSets;
  }

  std::array<Set, kSets> sets_;
};

using PlanCache = PlanTable<256>;

// For programs with more shapes than a thread's cache holds. Others never allocate it.
class SharedPlanCache {
 public:
  std::optional<Choice> find(const Problem& problem, const DeviceInfo& device) const {
    const std::lock_guard lock(mutex_);
    const Choice* const choice = table_ ? table_->find(problem, device) : nullptr;
    return choice == nullptr ? std::nullopt : std::optional(*choice);
  }

  void insert(const Problem& problem, const DeviceInfo& device, const Choice& choice) {
    const std::lock_guard lock(mutex_);
    if (++offered_ <= PlanCache::kCapacity) return;
    if (!table_) table_ = std::make_unique<Table>();
    table_->insert(problem, device, choice);
  }

 private:
  using Table = PlanTable<16384>;

  mutable std::mutex mutex_;
  size_t offered_ = 0;
  std::unique_ptr<Table> table_;
};

}  // namespace switchblas
