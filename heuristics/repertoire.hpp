// Which plans a selector may choose, whatever their times.
#pragma once

#include "heuristics/selector.hpp"

namespace switchblas {

// Its specs and device must outlive it.
class Repertoire {
 public:
  // Any of `tables` may be null. The others may have dropped kernels.
  Repertoire(std::span<const KernelSpec> specs, const DeviceInfo& device,
             const SelectorOptions& options, std::initializer_list<const Table*> tables);

  bool isLeftOut(const KernelSpec& spec) const;
  bool isLeftOut(const Plan& plan) const;
  bool isLegal(const Plan& plan, const Problem& problem) const;
  bool isAccurate(const Plan& plan, const Problem& problem) const;
  bool isSlowed(const Plan& plan, const Problem& problem) const;

  // For a legal plan that won elsewhere. There, packed operands had the usual scratch.
  bool carriesOver(const Plan& plan, const Problem& problem) const;

 private:
  bool isSuperseded(const KernelSpec& spec) const;

  std::span<const KernelSpec> specs_;
  const DeviceInfo& device_;
  std::vector<bool> isLeftOut_;  // by kernel
};

}  // namespace switchblas
