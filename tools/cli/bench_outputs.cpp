#include "tools/cli/bench_outputs.hpp"

#include <cstring>
#include <filesystem>
#include <iostream>

namespace switchblas::cli {
namespace {

bool isSameFile(const std::string& left, const std::string& right) {
  namespace fs = std::filesystem;
  if (left.empty() || right.empty()) return false;
  std::error_code missing;
  return fs::equivalent(left, right, missing) ||
         fs::absolute(left).lexically_normal() == fs::absolute(right).lexically_normal();
}

}  // namespace

void checkDistinct(const ReportFiles& files, const std::string& input,
                   const std::string& inputName) {
  for (const ReportFile& file : files) {
    if (isSameFile(file.path, input)) {
      throw std::runtime_error(file.path + " is " + inputName +
                               "; write the report to another one");
    }
    for (const ReportFile& other : files) {
      if (&other == &file || !isSameFile(file.path, other.path)) continue;
      throw std::runtime_error(file.flag + " and " + other.flag + " name the same file");
    }
  }
}

BenchOutputs::BenchOutputs(BenchReport::Format printed, const ReportFiles& files,
                           const report::Run& run)
    : results_{run} {
  for (const ReportFile& file : files) {
    if (file.path.empty()) continue;
    std::ostream& out = files_.emplace_back(file.path, std::ofstream(file.path)).second;
    checkStreams();
    reports_.push_back(BenchReport::start(file.format, out, run));
  }
  reports_.push_back(BenchReport::start(printed, std::cout, run));
}

void BenchOutputs::add(const report::Row& row) {
  results_.rows.push_back(row);
  for (const auto& report : reports_) report->add(row);
  checkStreams();
}

void BenchOutputs::finish() {
  for (const auto& report : reports_) report->finish(results_);
  checkStreams();
  const report::Score score = report::scoreOf(report::rowsOf(results_.rows));
  if (score.faults == 0) return;
  throw std::runtime_error(std::to_string(score.faults) + " of " + std::to_string(score.rows) +
                           " rows failed");
}

void BenchOutputs::checkStreams() const {
  for (const auto& [path, file] : files_) {
    if (!file) throw std::runtime_error("cannot write " + path + ": " + std::strerror(errno));
  }
  if (!std::cout) throw std::runtime_error("cannot write to standard output");
}

}  // namespace switchblas::cli
