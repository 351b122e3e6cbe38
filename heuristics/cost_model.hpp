// Predicts how long a plan takes. A plan's Load says what it asks of each resource; the fitted
// Factors scale those amounts, and the busiest resource sets the time.
#pragma once

#include "core/kernel_spec.hpp"
#include "core/plan.hpp"
#include "heuristics/model_constants.hpp"

namespace switchblas {

// With every factor at 1: microseconds, or for the terms that scale another a share.
struct Load {
  std::array<double, kTermNames.size()> amounts{};

  constexpr double& operator[](Term term) { return amounts[static_cast<size_t>(term)]; }
  constexpr double operator[](Term term) const { return amounts[static_cast<size_t>(term)]; }
};

double predictMicroseconds(const Load& load, const Factors& factors);

// Of a pass that is bound by the `bytes` that it reads and writes.
double passMicroseconds(double bytes, const DeviceInfo& device);

// What follows from a kernel and a device, whatever the problem. Both must outlive it.
struct KernelModel {
  KernelModel(const KernelSpec& spec, const DeviceInfo& device, int index, const Factors& factors);

  const KernelSpec& spec;
  const DeviceInfo& device;
  int index;  // in the catalogue
  MethodId method;
  Factors factors;
  int resident;  // blocks on an SM
  int wave;      // tiles on the device
  double stepMicroseconds;
  double stepLatencyMicroseconds;
  std::array<int, kMaxClusterSplit + 1> smsForSplit{};  // that a split in clusters can fill
};

// One kernel on one problem that it may serve: the part of the work that all its plans share.
class Workload {
 public:
  Workload(const KernelModel& kernel, const Problem& problem);

  const KernelModel& kernel() const { return *kernel_; }
  int64_t tiles() const { return tiles_; }
  int64_t steps() const { return steps_; }
  bool waitsForIdleGpu(const Plan& plan) const {
    return waitsForIdleGpu_ && plan.reduction == Reduction::none;
  }
  bool repacks() const { return shared_[Term::repackLaunch] > 0; }

  // With a band that makes each wave about square, so that it reads the least.
  Plan unsplitPlan() const {
    return {.kernel = kernel_->index, .band = band_, .method = kernel_->method};
  }

  Load load(const Plan& plan) const;
  double microseconds(const Plan& plan) const;

  // No plan that splits k is predicted to take less.
  double splitFloor() const;

 private:
  void addDramTraffic(const Problem& problem, int64_t down, int64_t across);
  void addRepacking(const Problem& problem);
  void addRounds(Load& load, const Plan& plan) const;

  const KernelModel* kernel_;
  int64_t tiles_ = 0;  // of one panel
  bool waitsForIdleGpu_ = false;
  bool sharesSlices_ = false;  // among neighbouring blocks, in two passes
  double foldedShare_ = 1;     // of the tiles, that a triangle keeps
  double panels_ = 1;
  int64_t steps_ = 0;
  int band_ = kDefaultBand;
  double stepBytes_ = 0;  // that one block loads
  double tileBytes_ = 0;  // that one block writes
  double partialBytes_ = 0;
  Load shared_;
};

}  // namespace switchblas
