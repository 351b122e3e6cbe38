// A table, with its kernel names looked up in the catalogue and its plans held to a device.
#pragma once

#include <functional>

#include "heuristics/neighbours.hpp"
#include "heuristics/table.hpp"

namespace switchblas {

class BoundTable {
 public:
  // A plan that fills one wave of its own card may spill into a second on another.
  enum class PlansServe : uint8_t { anyCard, sameSmCount };

  // `table` may be null. All three must outlive it.
  BoundTable(const Table* table, std::span<const KernelSpec> specs, const DeviceInfo& device,
             PlansServe plansServe);

  const Table* table() const { return table_; }

  // A row whose plan is legal: the problem's own, or else that of the same product without an
  // epilogue. One measured under the same scratch limit is best, and next the one that had the
  // most.
  const TableRow* rowFor(const Problem& problem) const;

  // With a kernel that indexes the catalogue.
  Plan planOf(const TableRow& row) const;

  // The row's time over cuBLAS's; 0 if that is unknown, or says nothing about this card.
  float slowdownOf(const TableRow& row) const;

  // Adds the usable rows to `neighbours`, and reports the others in one warning.
  void index(Neighbours& neighbours, const std::function<void(const std::string&)>& warn) const;

  // Adds the usable rows of special calls that `own`, the table of a similar card, lacks.
  void lend(Neighbours& neighbours, const Table& own) const;

 private:
  std::string_view whyUnusable(const TableRow& row, const Problem& problem) const;

  const Table* table_;
  std::span<const KernelSpec> specs_;
  const DeviceInfo& device_;
  bool givesPlans_ = false;
  std::vector<std::optional<int>> kernels_;  // empty for an unknown name
};

}  // namespace switchblas
