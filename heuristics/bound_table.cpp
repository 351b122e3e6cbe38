#include "heuristics/bound_table.hpp"

#include <fmt/core.h>

#include <unordered_map>

#include "methods/methods.hpp"

namespace switchblas {

BoundTable::BoundTable(const Table* table, std::span<const KernelSpec> specs,
                       const DeviceInfo& device, PlansServe plansServe)
    : table_(table), specs_(specs), device_(device) {
  if (table == nullptr) return;
  givesPlans_ = plansServe == PlansServe::anyCard || table->device.smCount == device.smCount;
  std::unordered_map<std::string_view, int> indices;
  for (const KernelSpec& spec : specs) indices[spec.name] = static_cast<int>(&spec - specs.data());
  for (const std::string& name : table->kernels) {
    const auto found = indices.find(name);
    kernels_.push_back(found == indices.end() ? std::nullopt : std::optional(found->second));
  }
}

const TableRow* BoundTable::rowFor(const Problem& problem) const {
  if (!givesPlans_) return nullptr;
  const auto rowOf = [&](const Problem& key) {
    const TableRow* chosen = nullptr;
    for (const TableRow& row : table_->rowsFor(key)) {
      const bool better = chosen == nullptr || row.problem.scratchLimit == key.scratchLimit;
      if (better && whyUnusable(row, problem).empty()) chosen = &row;
    }
    return chosen;
  };
  const TableRow* const own = rowOf(problem);
  const Problem plain = withoutEpilogue(problem);
  return own != nullptr || plain == problem ? own : rowOf(plain);
}

Plan BoundTable::planOf(const TableRow& row) const {
  Plan plan = row.plan;
  if (plan.hasKernel()) plan.kernel = kernels_[static_cast<size_t>(plan.kernel)].value();
  return plan;
}

float BoundTable::slowdownOf(const TableRow& row) const {
  // Special calls win or lose by more than the number of SMs changes.
  const bool holds = table_->device.smCount == device_.smCount || isSpecial(row.problem);
  return row.cublasMicroseconds > 0 && holds ? row.microseconds / row.cublasMicroseconds : 0;
}

void BoundTable::index(Neighbours& neighbours,
                       const std::function<void(const std::string&)>& warn) const {
  if (table_ == nullptr) return;
  size_t skipped = 0;
  std::string example;
  for (const TableRow& row : table_->rows) {
    if (!givesPlans_ && !isSpecial(row.problem)) continue;
    const std::string_view why = whyUnusable(row, row.problem);
    if (why.empty()) {
      neighbours.add(row.problem, planOf(row), slowdownOf(row));
    } else if (skipped++ == 0) {
      const std::string_view name = table_->kernelOf(row);
      example = fmt::format("{} names {} ({})", toString(row.problem),
                            name.empty() ? nameOf(row.plan.method) : name, why);
    }
  }
  if (skipped == 0 || !warn) return;
  warn(fmt::format("skipping {} of the table's {} rows for an unknown or illegal kernel: {}",
                   skipped, table_->rows.size(), example));
}

void BoundTable::lend(Neighbours& neighbours, const Table& own) const {
  for (const TableRow& row : table_->rows) {
    if (isSpecial(row.problem) && !own.has(row.problem) && whyUnusable(row, row.problem).empty()) {
      neighbours.add(row.problem, planOf(row), slowdownOf(row));
    }
  }
}

std::string_view BoundTable::whyUnusable(const TableRow& row, const Problem& problem) const {
  if (row.plan.hasKernel() && !kernels_[static_cast<size_t>(row.plan.kernel)]) {
    return "unknown kernel";
  }
  return whyIllegal(specs_, planOf(row), problem, device_);
}

}  // namespace switchblas
