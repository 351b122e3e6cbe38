#include "tools/cli/bench_outputs.hpp"

#include <fmt/format.h>

#include <cstring>
#include <filesystem>
#include <iostream>

namespace switchblas::cli {
namespace {

namespace fs = std::filesystem;

bool isSameFile(const std::string& left, const std::string& right) {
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
  openAllOrNone(files);
  for (OpenFile& file : files_) {
    if (fs::is_regular_file(file.path)) fs::resize_file(file.path, 0);
    reports_.push_back(BenchReport::start(file.format, file.stream, run));
  }
  reports_.push_back(BenchReport::start(printed, std::cout, run));
}

// Opening to append changes no file that exists.
void BenchOutputs::openAllOrNone(const ReportFiles& files) {
  std::vector<fs::path> created;
  std::error_code ignored;
  try {
    for (const ReportFile& file : files) {
      if (file.path.empty()) continue;
      const bool existed = fs::exists(file.path, ignored);
      files_.push_back({file.path, file.format, std::ofstream(file.path, std::ios::app)});
      checkStreams();
      if (!existed) created.push_back(fs::canonical(file.path));
    }
  } catch (const std::runtime_error&) {
    for (const fs::path& path : created) fs::remove(path, ignored);
    throw;
  }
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
  throw std::runtime_error(fmt::format("{} of {} rows failed", score.faults, score.rows));
}

void BenchOutputs::checkStreams() const {
  for (const auto& [path, format, stream] : files_) {
    if (!stream) throw std::runtime_error("cannot write " + path + ": " + std::strerror(errno));
  }
  if (!std::cout) throw std::runtime_error("cannot write to standard output");
}

}  // namespace switchblas::cli
