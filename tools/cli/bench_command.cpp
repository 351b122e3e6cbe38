// `switchblas bench`: races the library against cuBLAS on one shape or on a file of them.
#include <unistd.h>

#include <CLI/CLI.hpp>
#include <cstring>
#include <list>

#include "core/names.hpp"
#include "tools/cli/bench_report.hpp"
#include "tools/cli/options.hpp"

namespace switchblas::cli {
namespace {

using harness::Shape;
using Format = BenchReport::Format;

struct BenchOptions {
  ProblemOptions problem;
  std::string suites;
  harness::Effort effort;
  bool csv = false;
  bool json = false;
  std::string csvFile;
  std::string jsonFile;
};

// Keeps the shapes whose `property` is in a comma-separated list. An empty list keeps all.
void keepOnly(std::vector<Shape>& shapes, const std::string& list, const std::string& name,
              std::string_view (*property)(const Shape&)) {
  if (list.empty()) return;
  std::set<std::string> present;
  for (const Shape& shape : shapes) present.emplace(property(shape));
  std::set<std::string, std::less<>> wanted;
  std::istringstream items(list);
  for (std::string item; std::getline(items, item, ',');) {
    std::string choices;
    bool found = false;
    for (const std::string& value : present) {
      choices += (choices.empty() ? "" : ", ") + value;
      if (!equalIgnoringCase(value, item)) continue;
      wanted.insert(value);
      found = true;
    }
    if (found) continue;
    throw std::runtime_error("no row has the " + name + " '" + item + "'; there are: " + choices);
  }
  std::erase_if(shapes, [&](const Shape& shape) { return !wanted.contains(property(shape)); });
}

std::vector<Shape> shapesOfFile(const BenchOptions& options) {
  const ProblemOptions& given = options.problem;
  if (!given.batch.empty() || !given.output.empty()) {
    throw std::runtime_error("--batch and --output go with M N K, not with a shape file");
  }
  std::vector<Shape> shapes = harness::readShapeFile(given.sizes.front());
  const auto typeOf = [](const Shape& shape) { return shapeTypeOf(shape.problem); };
  keepOnly(shapes, options.suites, "suite",
           [](const Shape& shape) { return std::string_view(shape.suite); });
  keepOnly(shapes, given.type, "type", typeOf);
  keepOnly(shapes, given.layout, "layout",
           [](const Shape& shape) { return nameOf(shape.problem.layout); });
  if (given.native || given.fastSums) {
    keepOnly(shapes, given.native ? "f32" : "fp8", "type", typeOf);
    const Precision precision = given.native ? Precision::native : Precision::fastSums;
    for (Shape& shape : shapes) shape.problem.precision = precision;
  }
  // Several processes may have recorded the same shape.
  std::set<std::pair<std::string, Problem>> seen;
  std::erase_if(
      shapes, [&](const Shape& shape) { return !seen.emplace(shape.suite, shape.problem).second; });
  return shapes;
}

std::vector<Shape> shapesOf(const BenchOptions& options) {
  const std::vector<std::string>& arguments = options.problem.sizes;
  if (arguments.size() == 1) return shapesOfFile(options);
  if (arguments.size() != 3) {
    throw std::runtime_error("expected a shape file, such as bench/shapes.csv, or M N K");
  }
  if (!options.suites.empty()) throw std::runtime_error("--suite goes with a shape file");
  return {{"shape", problemOf(options.problem)}};
}

bool isSameFile(const std::string& left, const std::string& right) {
  namespace fs = std::filesystem;
  if (left.empty() || right.empty()) return false;
  std::error_code missing;
  return fs::equivalent(left, right, missing) ||
         fs::absolute(left).lexically_normal() == fs::absolute(right).lexically_normal();
}

void checkReportFiles(const BenchOptions& options) {
  if (isSameFile(options.csvFile, options.jsonFile)) {
    throw std::runtime_error("--csv-file and --json-file name the same file");
  }
  for (const std::string& file : {options.csvFile, options.jsonFile}) {
    if (!isSameFile(file, options.problem.sizes.front())) continue;
    throw std::runtime_error(file + " is the shape file; write the results to another one");
  }
}

// The report on standard output, and those in files.
class Reports {
 public:
  Reports(const BenchOptions& options, const DeviceInfo& device) {
    const auto start = [&](Format format, std::ostream& out) {
      reports_.push_back(BenchReport::start(format, out, device, options.effort.eager));
    };
    if (!options.csvFile.empty()) start(Format::csv, open(options.csvFile));
    if (!options.jsonFile.empty()) start(Format::json, open(options.jsonFile));
    start(options.json ? Format::json : options.csv ? Format::csv : Format::table, std::cout);
  }

  void add(const BenchRow& row) {
    for (const auto& report : reports_) report->add(row);
    checkFiles();
  }

  void finish(const std::vector<BenchGroup>& groups) {
    for (const auto& report : reports_) report->finish(groups);
    checkFiles();
  }

 private:
  std::ostream& open(const std::string& path) {
    files_.emplace_back(path, std::ofstream(path));
    checkFiles();
    return files_.back().second;
  }

  void checkFiles() const {
    for (const auto& [path, file] : files_) {
      if (!file) throw std::runtime_error("cannot write " + path + ": " + std::strerror(errno));
    }
    if (!std::cout) throw std::runtime_error("cannot write to standard output");
  }

  std::list<std::pair<std::string, std::ofstream>> files_;
  std::vector<std::unique_ptr<BenchReport>> reports_;
};

// Shown while a row runs, unless it would break into a line of JSON.
class Progress {
 public:
  Progress(bool shown, size_t done, size_t total, const Problem& problem) : shown_(shown) {
    if (shown_) std::cerr << '[' << done + 1 << '/' << total << "] " << toString(problem);
  }
  ~Progress() {
    if (shown_) std::cerr << "\r\033[K";
  }

 private:
  bool shown_;
};

void bench(const BenchOptions& options) {
  const std::vector<Shape> shapes = shapesOf(options);
  checkReportFiles(options);
  BenchRace race(options.effort, options.problem.native);
  Reports reports(options, race.device());
  const bool showsProgress =
      isatty(STDERR_FILENO) != 0 && !(options.json && isatty(STDOUT_FILENO) != 0);
  std::vector<BenchRow> rows;
  for (const Shape& shape : shapes) {
    {
      const Progress progress(showsProgress, rows.size(), shapes.size(), shape.problem);
      rows.push_back(race.run(shape));
    }
    reports.add(rows.back());
  }
  const std::vector<BenchGroup> groups = summarize(rows);
  reports.finish(groups);
  if (const int faults = groups.back().faults; faults > 0) {
    throw std::runtime_error(std::to_string(faults) + " of " + std::to_string(rows.size()) +
                             " rows failed");
  }
}

}  // namespace

void addBenchCommand(CLI::App& app) {
  constexpr int kMaxRounds = 1000;
  const auto options = std::make_shared<BenchOptions>();
  CLI::App& command = *app.add_subcommand("bench", "Race switchblas against cuBLAS");
  addProblemOptions(command, options->problem);
  command.get_option("sizes")->description("A shape file or a recording, or M N K");
  command.add_option("--suite", options->suites, "Only these suites of the file");
  command.add_flag("--eager", options->effort.eager, "Time calls from the host, not in a graph");
  command.add_option("--rounds", options->effort.rounds, "Turns that each library takes")
      ->check(CLI::Range(1, kMaxRounds))
      ->capture_default_str();
  addJsonFlag(command, options->json);
  command.add_flag("--csv", options->csv, "Print CSV instead of a table")->excludes("--json");
  command.add_option("--csv-file", options->csvFile, "Also write CSV to this file");
  command.add_option("--json-file", options->jsonFile, "Also write JSON to this file");
  command.footer(
      "With a file, --suite, --type and --layout take comma-separated lists and select rows.\n"
      "--native selects the f32 rows, and --fast-sums the fp8 rows.\n"
      "cuBLAS keeps its default mode under --native.\n"
      "The exit status is 1 if a row is wrong or not served.");
  command.callback([options] { bench(*options); });
}

}  // namespace switchblas::cli
