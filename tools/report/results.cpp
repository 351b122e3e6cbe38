#include "tools/report/results.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "tools/harness/operations.hpp"

namespace switchblas::report {

double flopsPerByteOf(const harness::Shape& shape) {
  const Problem& p = shape.problem;
  const auto m = static_cast<double>(p.m);
  const auto k = static_cast<double>(p.k);
  const double parts = partsOf(p);
  const double flopsPerMatrix = flopsOf(shape) / static_cast<double>(p.batch);
  // The mean, where groups differ.
  const double n =
      p.form == Form::grouped ? flopsPerMatrix / (2 * m * k) : static_cast<double>(p.n);
  double inputs = harness::isSymmetricProduct(p) ? m * k : m * k + k * n;
  if (p.operation == Operation::trsm) inputs = k * k / 2 + m * n;
  const double outputs = p.operation == Operation::syrk ? m * n / 2 : m * n;
  return flopsPerMatrix / ((inputs * sizeOf(p.input) + outputs * sizeOf(p.output)) * parts);
}

std::string conditionsOf(const Run& run) {
  return fmt::format("{}{}{}{}, {}", run.betweenKernels ? "between other kernels" : "back to back",
                     run.warm ? ", warm" : "",
                     run.heldSms > 0 ? fmt::format(", {} SMs held", run.heldSms) : "",
                     run.data.empty() ? "" : fmt::format(", {} data", run.data),
                     run.forwarding ? "forwarding allowed" : "own kernels");
}

std::string columnsOf(const Row& row) {
  return row.leastN > 0 ? fmt::format("{}..{}", row.leastN, row.n) : fmt::to_string(row.n);
}

std::string shapeOf(const Row& row) {
  std::string text = fmt::format("{} {}x{}x{}", row.layout, row.m, columnsOf(row), row.k);
  for (const std::string& word : {row.operation, row.side, row.triangle}) {
    if (!word.empty() && word != "gemm") text += " " + word;
  }
  if (row.unitDiagonal) text += " unit";
  if (row.batch > 1) text += fmt::format(" x{}", row.batch);
  if (row.scaling == "vector") text += " vector scales";
  if (row.readsC) text += " +C";
  if (!row.epilogue.empty() && row.epilogue != "none") text += " +" + row.epilogue;
  return text;
}

std::string planOf(const Row& row) {
  if (row.splitK <= 1) return row.kernel;
  return fmt::format("{} {}/{}", row.kernel, row.reduction, row.splitK);
}

Rows rowsOf(std::span<const Row> rows) {
  Rows all;
  for (const Row& row : rows) all.push_back(&row);
  return all;
}

Rows rowsWhere(const Rows& rows, const std::function<bool(const Row&)>& isWanted) {
  Rows wanted = rows;
  std::erase_if(wanted, [&](const Row* row) { return !isWanted(*row); });
  return wanted;
}

std::map<std::string, Rows> groupBy(const Rows& rows, std::string Row::*field) {
  std::map<std::string, Rows> groups;
  for (const Row* row : rows) groups[row->*field].push_back(row);
  return groups;
}

Score scoreOf(const Rows& rows) {
  Score score{.rows = static_cast<int>(rows.size())};
  int timed = 0;
  int keepingUp = 0;
  int level = 0;
  double logSum = 0;
  for (const Row* row : rows) {
    if (!row->fault.empty()) ++score.faults;
    if (row->isForwarded()) ++score.forwarded;
    if (!row->isTimed()) continue;
    const double speedup = row->speedup();
    logSum += std::log(speedup);
    score.worstSpeedup = ++timed == 1 ? speedup : std::min(score.worstSpeedup, speedup);
    if (speedup >= kKeepingUp) ++keepingUp;
    if (speedup >= kLevel) ++level;
  }
  if (timed == 0) return score;
  score.speedup = std::exp(logSum / timed);
  score.shareKeepingUp = static_cast<double>(keepingUp) / score.rows;
  score.shareLevel = static_cast<double>(level) / score.rows;
  return score;
}

std::vector<Group> summarize(std::span<const Row> rows) {
  const Rows all = rowsOf(rows);
  const auto suites = groupBy(all, &Row::suite);
  std::vector<Group> groups;
  for (const auto& [suite, inSuite] : suites) {
    const auto types = groupBy(inSuite, &Row::type);
    for (const auto& [type, members] : types) {
      if (members.size() < all.size()) groups.push_back({suite, type, scoreOf(members)});
    }
    if (types.size() > 1 && suites.size() > 1) groups.push_back({suite, "all", scoreOf(inSuite)});
  }
  if (const auto types = groupBy(all, &Row::type); types.size() > 1 && suites.size() > 1) {
    for (const auto& [type, members] : types) groups.push_back({"all", type, scoreOf(members)});
  }
  groups.push_back({"all", "all", scoreOf(all)});
  return groups;
}

}  // namespace switchblas::report
