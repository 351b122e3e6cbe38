// `switchblas bench`: races the library against cuBLAS on one shape or on a file of them, or
// reports again on an earlier race.
#include <fmt/format.h>
#include <unistd.h>

#include <CLI/CLI.hpp>

#include "core/names.hpp"
#include "tools/cli/bench_outputs.hpp"
#include "tools/cli/progress_bar.hpp"
#include "tools/cli/shape_choice.hpp"
#include "tools/harness/rank_files.hpp"
#include "tools/report/results_file.hpp"

namespace switchblas::cli {
namespace {

using harness::Shape;
using Format = BenchReport::Format;

struct BenchOptions {
  ProblemOptions problem;
  std::string suites;
  RaceRules rules;
  bool csv = false;
  bool json = false;
  std::string resultsFile;
  ReportFiles files;

  Format format() const { return json ? Format::json : csv ? Format::csv : Format::table; }
};

// Shown while a row runs, unless it would break into a line of JSON.
class Progress {
 public:
  Progress(bool shown, size_t done, size_t total, const Shape& shape) : shown_(shown) {
    if (shown_) std::cerr << fmt::format("[{}/{}] {}", done + 1, total, toString(shape));
  }
  ~Progress() {
    if (shown_) std::cerr << kEraseLine;
  }

 private:
  bool shown_;
};

void race(const BenchOptions& options) {
  const std::vector<Shape> shapes = chosenShapes(options.problem, options.suites);
  checkDistinct(options.files, options.problem.sizes.front(), "the shape file");
  for (const std::filesystem::path& rank : harness::rankFilesOf(options.problem.sizes.front())) {
    checkDistinct(options.files, rank, "the recording of a rank");
  }
  RaceRules rules = options.rules;
  rules.rivalIsNeverNative = options.problem.native;
  BenchRace race(rules);
  BenchOutputs outputs(options.format(), options.files, runOf(race.device(), rules));
  const bool showsProgress =
      isatty(STDERR_FILENO) != 0 && (!options.json || isatty(STDOUT_FILENO) == 0);
  const auto measure = [&](size_t index) {
    const Progress progress(showsProgress, index, shapes.size(), shapes[index]);
    return race.run(shapes[index]);
  };
  for (size_t index = 0; index < shapes.size(); ++index) outputs.add(resultOf(measure(index)));
  outputs.finish();
}

void reportAgain(const BenchOptions& options) {
  report::Results results = report::readResults(options.resultsFile);
  keepOnly(results.rows, options.suites, "suite", &report::Row::suite);
  keepOnly(results.rows, ownTypeNames(options.problem.type), "type", &report::Row::type);
  keepOnly(results.rows, options.problem.layout, "layout", &report::Row::layout);
  keepOnly(results.rows, options.problem.operation, "operation", &report::Row::operation);
  checkDistinct(options.files, options.resultsFile, "the file of --from");
  BenchOutputs outputs(options.format(), options.files, results.run);
  for (const report::Row& row : results.rows) outputs.add(row);
  outputs.finish();
}

CLI::Option* addDataOption(CLI::App& command, RaceRules& rules) {
  std::vector<std::string> names{"uniform"};
  names.insert(names.end(), harness::kDataKindNames.begin(), harness::kDataKindNames.end());
  const auto choose = [&rules](const std::string& name) {
    rules.data = findName<harness::DataKind>(harness::kDataKindNames, name);
  };
  return command
      .add_option_function<std::string>("--data", choose, "The kind of values in A and B")
      ->type_name("KIND")
      ->check(CLI::IsMember(names, CLI::ignore_case));
}

std::vector<CLI::Option*> addConditions(CLI::App& command, BenchOptions& options) {
  constexpr int kMaxRounds = 1000;
  constexpr int kMaxHeldSms = 1000;
  harness::Effort& effort = options.rules.effort;
  return {command.add_flag("--beta", options.problem.readsC, "Add to C, with beta = 1"),
          addEpilogueOption(command, options.problem),
          command.add_flag("--warm", effort.warm, "Use one set of operands, and leave it in L2"),
          command.add_option("--held", effort.heldSms, "Hold this many SMs from another stream")
              ->check(CLI::Range(0, kMaxHeldSms)),
          addDataOption(command, options.rules),
          command.add_flag("--back-to-back", effort.backToBack, "Put no kernel between the calls"),
          command.add_flag("--eager", effort.eager, "Time calls from the host, not in a graph"),
          command.add_flag("--forwarding", options.rules.forwarding,
                           "Let calls go to cuBLAS as they do in a program"),
          command.add_option("--rounds", effort.rounds, "Turns that each library takes")
              ->check(CLI::Range(1, kMaxRounds))
              ->capture_default_str()};
}

}  // namespace

void addBenchCommand(CLI::App& app) {
  const auto options = std::make_shared<BenchOptions>();
  CLI::App& command = *app.add_subcommand("bench", "Race switchblas against cuBLAS");
  addProblemOptions(command, options->problem);
  command.add_option("--suite", options->suites, "Only these suites of the file");
  const std::vector<CLI::Option*> conditions = addConditions(command, *options);
  addJsonFlag(command, options->json);
  command.add_flag("--csv", options->csv, "Print CSV instead of a table")->excludes("--json");
  addReportFile(command, options->files, "--csv-file", Format::csv, "Also write CSV to this file");
  addReportFile(command, options->files, "--json-file", Format::json,
                "Also write JSON to this file");
  addReportFile(command, options->files, "--html", Format::html,
                "Also write a page with charts to this file");
  addReportFile(command, options->files, "--svg", Format::svg,
                "Also write the chart of speed-up by suite to this file");
  CLI::Option* const from =
      command
          .add_option("--from", options->resultsFile,
                      "Report an earlier run's JSON or CSV; needs no GPU")
          ->type_name("FILE")
          ->excludes("sizes", "--batch", "--output", "--native", "--fast-sums", "--row-major",
                     "--triangle", "--side", "--unit-diagonal");
  for (CLI::Option* condition : conditions) from->excludes(condition);
  command.footer(
      "With a file, --suite, --type, --layout and --operation take comma-separated lists\n"
      "and select rows.\n"
      "--native selects the f32 rows, and --fast-sums the fp8 rows.\n"
      "cuBLAS keeps its default mode under --native.\n"
      "The exit status is 1 if a row is wrong or not served.");
  command.callback(
      [options] { options->resultsFile.empty() ? race(*options) : reportAgain(*options); });
}

}  // namespace switchblas::cli
