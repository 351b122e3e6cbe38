#include "heuristics/table.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>

namespace switchblas {
namespace {

auto keyWithoutScratch(Problem problem) {
  problem.scratchLimit = 0;
  return std::tuple(problem.input, problem.precision, problem.layout, asFiled(problem));
}

bool orderWithoutScratch(const Problem& left, const Problem& right) {
  return keyWithoutScratch(left) < keyWithoutScratch(right);
}

}  // namespace

bool rowOrder(const Problem& left, const Problem& right) {
  const auto order = keyWithoutScratch(left) <=> keyWithoutScratch(right);
  return order == 0 ? left.scratchLimit > right.scratchLimit : order < 0;
}

std::span<const TableRow> Table::rowsFor(const Problem& problem) const {
  return std::ranges::equal_range(rows, problem, orderWithoutScratch, &TableRow::problem);
}

bool Table::has(const Problem& problem) const {
  return std::ranges::binary_search(rows, problem, rowOrder, &TableRow::problem);
}

std::string_view Table::kernelOf(const TableRow& row) const {
  if (!row.plan.hasKernel()) return {};
  return kernels.at(static_cast<size_t>(row.plan.kernel));
}

void Table::put(TableRow row, std::string_view kernel) {
  if (row.plan.hasKernel()) {
    const auto named = std::ranges::find(kernels, kernel);
    row.plan.kernel = static_cast<int>(named - kernels.begin());
    if (named == kernels.end()) kernels.emplace_back(kernel);
  }
  const auto place = std::ranges::lower_bound(rows, row.problem, rowOrder, &TableRow::problem);
  if (place != rows.end() && place->problem == row.problem) {
    *place = row;
  } else {
    rows.insert(place, row);
  }
}

const Table* tableFor(std::span<const Table> tables, const DeviceInfo& device) {
  if (device.runsSm80Code) return nullptr;
  const auto distance = [&device](const Table& table) {
    return std::tuple(table.device.sm != device.sm, std::abs(table.device.smCount - device.smCount),
                      std::abs(table.device.memoryBytesPerSecond - device.memoryBytesPerSecond));
  };
  const auto nearest = std::ranges::min_element(tables, {}, distance);
  return nearest != tables.end() && nearest->device.sm == device.sm ? &*nearest : nullptr;
}

}  // namespace switchblas
