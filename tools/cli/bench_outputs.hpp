// Where the reports of `switchblas bench` go: standard output, and the files that options name.
#pragma once

#include <fstream>
#include <list>

#include "tools/cli/bench_report.hpp"

namespace switchblas::cli {

struct ReportFile {
  std::string flag;
  BenchReport::Format format;
  std::string path;  // empty if the flag was not given
};

// A list, because options point into it while it grows.
using ReportFiles = std::list<ReportFile>;

// Throws if a file would overwrite another one, or `input`, which the message calls `inputName`.
void checkDistinct(const ReportFiles& files, const std::string& input,
                   const std::string& inputName);

// Every member throws if something cannot be written.
class BenchOutputs {
 public:
  // Opens the files at once, so that a bad path does not cost a run, and empties none until all
  // are open.
  BenchOutputs(BenchReport::Format printed, const ReportFiles& files, const report::Run& run);

  void add(const report::Row& row);

  // Also throws if a row failed, once the reports are complete.
  void finish();

 private:
  struct OpenFile {
    std::string path;
    BenchReport::Format format;
    std::ofstream stream;
  };

  void openAllOrNone(const ReportFiles& files);
  void checkStreams() const;

  report::Results results_;
  std::list<OpenFile> files_;
  std::vector<std::unique_ptr<BenchReport>> reports_;
};

}  // namespace switchblas::cli
