// One state of the settings, with the selectors that follow from it. A change of settings makes a
// new Switchboard, and each thread moves to it, with an empty plan cache, at its next call.
#pragma once

#include <atomic>
#include <map>
#include <mutex>

#include "heuristics/selector.hpp"
#include "runtime/outcome.hpp"
#include "runtime/plan_cache.hpp"
#include "runtime/settings.hpp"

namespace switchblas {

class Switchboard {
 public:
  explicit Switchboard(Settings settings) : settings_(std::move(settings)) {}

  const Settings& settings() const { return settings_; }

  const Selector& selectorFor(const DeviceInfo& device) const;

  // The selector's choice, remembered for all threads, with one warning if it passes over the
  // forced kernel.
  std::optional<Choice> choose(const Problem& problem, const DeviceInfo& device) const;

  // Whether cuBLAS gets only the calls that no plan covers.
  bool insists() const;

 private:
  const Settings settings_;
  mutable std::mutex mutex_;
  mutable std::map<std::tuple<int, int, std::string>, Selector> selectors_;
  mutable SharedPlanCache plans_;
  mutable std::atomic_flag warnedOfForcedKernel_;
};

// All that a repeated call touches, which therefore needs no lock.
struct ThreadState {
  std::shared_ptr<const Switchboard> board;
  PlanCache plans;
  DeviceInfo fewerSms;  // the device of the latest call that had an SM count target
  std::optional<Outcome> latest;
  // Gives the call in progress to the real cuBLAS.
  std::function<cublasStatus_t()> askCublas;
  // The call in progress was left to cuBLAS for speed, and cuBLAS did not take it.
  bool cublasRefused = false;
};

// Up to date with the settings. The first call in a process reads the environment.
ThreadState& thisThread();

void changeSettings(const std::function<void(Settings&)>& change);

}  // namespace switchblas
