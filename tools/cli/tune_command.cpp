// `switchblas tune`: times plans on the GPU and writes a table. Without a GPU it fits the cost
// model to raw timings, adds their winners, scores the selector on them, or writes a sample of
// shapes.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <csignal>

#include "core/one_row.hpp"
#include "kernels/catalogue.hpp"
#include "runtime/calibration.hpp"
#include "tools/cli/command_line.hpp"
#include "tools/cli/progress_bar.hpp"
#include "tools/cli/shape_choice.hpp"
#include "tools/tuner/campaign.hpp"
#include "tools/tuner/fit_table.hpp"
#include "tools/tuner/gpu_stopwatch.hpp"
#include "tools/tuner/sampler.hpp"
#include "tools/tuner/summary.hpp"

namespace switchblas::cli {
namespace {

namespace fs = std::filesystem;
using harness::Shape;
using tuner::kDefaultTable;

struct TuneOptions {
  std::vector<std::string> shapeFiles;
  std::string suites;
  harness::Order order = harness::Order::columnMajor;
  size_t sample = 0;
  bool special = false;
  uint64_t seed = 1;
  bool native = false;
  bool beta = false;
  bool list = false;
  bool backToBack = false;
  std::string table;
  std::string timings;
  std::vector<std::string> fit;
  std::vector<std::string> add;
  std::vector<std::string> score;
  tuner::Campaign campaign;
};

volatile std::sig_atomic_t interrupted = 0;

// The first interrupt ends the run after this shape, and a second ends it at once.
void noteInterrupt(int signal) {
  interrupted = 1;
  std::signal(signal, SIG_DFL);
}

std::vector<Shape> shapesOf(const TuneOptions& options) {
  std::vector<Shape> shapes;
  for (const std::string& file : options.shapeFiles) {
    std::ranges::move(readShapes(file, options.order), std::back_inserter(shapes));
  }
  const auto sample = options.special ? tuner::sampleSpecialShapes : tuner::sampleShapes;
  std::ranges::move(sample(options.sample, options.seed), std::back_inserter(shapes));
  if (shapes.empty()) throw std::runtime_error("expected a shape file, a recording or --sample N");
  keepOnly(shapes, options.suites, "suite", &Shape::suite);
  for (Shape& shape : shapes) {
    shape.problem.readsC |= options.beta && shape.problem.operation != Operation::trsm;
  }
  if (!options.native) return shapes;
  std::erase_if(shapes, [](const Shape& shape) { return shapeTypeOf(shape.problem) != "f32"; });
  if (shapes.empty())
    throw std::runtime_error("--native selects the f32 shapes, and there are none");
  for (Shape& shape : shapes) shape.problem.precision = Precision::native;
  return shapes;
}

void listShapes(const TuneOptions& options) {
  const std::vector<Shape> shapes = shapesOf(options);
  std::cout << tuner::shapeHeader() << '\n';
  for (const Shape& shape : shapes) std::cout << tuner::shapeLine(shape) << '\n';
}

void tune(const TuneOptions& options) {
  ProgressBar bar;
  std::vector<Shape> shapes = shapesOf(options);
  for (Shape& shape : shapes) {
    shape.problem = asItRuns(shape.problem);
  }
  tuner::Campaign campaign = options.campaign;
  campaign.tablePath = options.table.empty() ? kDefaultTable : options.table;
  campaign.timingsPath = options.timings;
  if (!options.timings.empty() && fs::weakly_canonical(fs::absolute(campaign.tablePath)) ==
                                      fs::weakly_canonical(fs::absolute(campaign.timingsPath))) {
    throw std::runtime_error("--table and --timings name the same file");
  }
  // A bad table is worth naming even on a machine without a GPU.
  if (fs::exists(campaign.tablePath)) loadTable(campaign.tablePath);

  const harness::Gpu gpu;
  tuner::GpuStopwatch stopwatch(gpu, options.backToBack);
  campaign.specs = kernelSpecs();
  campaign.device = gpu.device();
  campaign.calibrated = loadCalibration(campaign.device, note);
  campaign.toolkit = toolkitOfBuild();
  campaign.command = commandLine();
  campaign.report = note;
  campaign.interrupted = [] { return interrupted != 0; };
  campaign.secondsSpent = [&bar] { return bar.secondsSpent(); };
  campaign.progress = [&bar](size_t done, size_t total) { bar.show(done, total, "shapes"); };
  for (const int signal : {SIGINT, SIGTERM}) std::signal(signal, noteInterrupt);
  const tuner::Outcome outcome = tuner::runCampaign(campaign, std::move(shapes), stopwatch);

  bar.clear();
  tuner::printSpeedups(std::cout, outcome.tuned, campaign.specs);
  std::cout << fmt::format("Tuned {} shapes on {} in {:.0f} s. Use them with SWITCHBLAS_TABLE={}\n",
                           outcome.tuned.size(), campaign.device.name, campaign.secondsSpent(),
                           campaign.tablePath.string());
  if (outcome.known > 0) {
    std::cout << fmt::format("{} were in the table already; --retune times them again.\n",
                             outcome.known);
  }
  if (outcome.left > 0) {
    std::cout << fmt::format("{} are left; run it again without --retune to go on.\n",
                             outcome.left);
  }
  if (outcome.failed > 0)
    throw std::runtime_error(std::to_string(outcome.failed) + " shapes could not be tuned");
}

std::vector<tuner::ShapeTimings> timingsOf(const std::vector<std::string>& paths) {
  tuner::TimingsRead read = tuner::readTimings(paths, kernelSpecs());
  if (read.skippedPlans > 0) {
    note("skipping " + std::to_string(read.skippedPlans) +
         " timings of unknown, illegal or inaccurate plans");
  }
  if (read.shapes.empty()) throw std::runtime_error(paths.front() + ": has no usable timings");
  return std::move(read.shapes);
}

void fit(const TuneOptions& options) {
  const std::vector<tuner::ShapeTimings> shapes = timingsOf(options.fit);
  const std::string path = options.table.empty() ? kDefaultTable : options.table;
  Table table = tuner::openTable(path, shapes.front().device, toolkitOfBuild(), commandLine());
  const size_t modelled = tuner::fitTable(table, shapes, kernelSpecs());
  saveTable(table, path);
  std::cout << fmt::format("Fitted the model to {} shapes. {} has {} rows for {}.\n", modelled,
                           path, table.rows.size(), table.device.name);
}

void add(const TuneOptions& options) {
  const std::vector<tuner::ShapeTimings> shapes = timingsOf(options.add);
  const std::string path = options.table.empty() ? kDefaultTable : options.table;
  Table table = tuner::openTable(path, shapes.front().device, toolkitOfBuild(), commandLine());
  const size_t before = table.rows.size();
  const size_t winners = tuner::addWinners(table, shapes, kernelSpecs());
  if (winners == 0) {
    throw std::runtime_error(fmt::format(
        "{} is for {}, and the timings have no winner on that card", path, table.device.name));
  }
  saveTable(table, path);
  const size_t added = table.rows.size() - before;
  std::cout << fmt::format("Added {} rows to {}, and replaced {}.\n", added, path, winners - added);
}

void score(const TuneOptions& options) {
  const std::vector<tuner::ShapeTimings> shapes =
      tuner::modelledOf(timingsOf(options.score), kernelSpecs());
  const auto scores = options.table.empty()
                          ? tuner::crossValidate(shapes, kernelSpecs())
                          : tuner::scoreHeldOut(shapes, *loadTable(options.table), kernelSpecs());
  tuner::printSpeedups(std::cout, shapes, kernelSpecs());
  tuner::printScores(std::cout, scores, kernelSpecs());
}

void runTune(const TuneOptions& options) {
  if (!options.fit.empty()) return fit(options);
  if (!options.add.empty()) return add(options);
  if (!options.score.empty()) return score(options);
  if (!(options.campaign.budgetSeconds > 0))
    throw std::runtime_error("--budget must be above 0 seconds");
  options.list ? listShapes(options) : tune(options);
}

}  // namespace

void addTuneCommand(CLI::App& app) {
  constexpr int kMostShapes = 100000;
  constexpr int kMostCandidates = 1000;
  const auto options = std::make_shared<TuneOptions>();
  tuner::Campaign& campaign = options->campaign;
  CLI::App& command =
      *app.add_subcommand("tune", "Find the fastest kernels for shapes, and write a table");
  command.add_option("-o,--table", options->table,
                     std::string("The table to make or add to; ") + kDefaultTable + " by default");
  CLI::Option* sample =
      command
          .add_option("--sample", options->sample, "Also this many random shapes, of all suites")
          ->check(CLI::Range(1, kMostShapes));
  const std::array timing{
      command.add_option("shapes", options->shapeFiles, "Shape files, recordings or logs"),
      addRowMajorFlag(command, options->order),
      command.add_option("--suite", options->suites, "Only these suites, with commas between"),
      sample,
      command.add_option("--seed", options->seed, "Of the sample")
          ->capture_default_str()
          ->needs(sample),
      command
          .add_flag("--special", options->special,
                    "Sample complex, grouped, block-scaled and FP8-output calls instead")
          ->needs(sample),
      command.add_flag("--native", options->native, "Only the f32 shapes, on CUDA cores"),
      command.add_flag("--beta", options->beta, "Time every shape as it adds to C, with beta = 1"),
      command.add_flag("--list", options->list, "Print the shapes as CSV instead of tuning them"),
      command.add_option("--budget", campaign.budgetSeconds,
                         "Start no shape after this many seconds"),
      command
          .add_option("--candidates", campaign.rules.candidates,
                      "The most plans to screen for a shape")
          ->check(CLI::Range(1, kMostCandidates))
          ->capture_default_str(),
      command.add_option("--skip", campaign.rules.skip,
                         "Leave out the kernels that match this glob"),
      command.add_flag("--back-to-back", options->backToBack, "Put no kernel between the calls"),
      command.add_flag("!--bursts", campaign.rules.isThorough,
                       "Time short, cold bursts alone: quicker, but blind to power and to L2"),
      command.add_flag("--retune", campaign.retune, "Time shapes again that the table has"),
      command.add_option("--timings", options->timings, "Append every timing to this CSV file")};
  CLI::Option* fit = command.add_option(
      "--fit", options->fit,
      "Fit the table's cost model to these timings files, and add their winners");
  CLI::Option* score =
      command
          .add_option(
              "--score", options->score,
              "Score choices on these timings files: those of --table, else by cross-validation")
          ->excludes(fit);
  CLI::Option* add =
      command
          .add_option("--add", options->add,
                      "Add the winners of these timings files to the table, and fit nothing")
          ->excludes(fit, score);
  command.callback([=] {
    // CLI11's excludes() would repeat this on every line of the help.
    for (const CLI::Option* option : timing) {
      if (option->count() == 0 || fit->count() + add->count() + score->count() == 0) continue;
      throw std::runtime_error(option->get_name() + " does not go with --fit, --add or --score");
    }
    runTune(*options);
  });
}

}  // namespace switchblas::cli
