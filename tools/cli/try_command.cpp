// `switchblas try -- PROGRAM`: runs a program once, times its calls against cuBLAS, and says what
// it gains.
#include <fmt/format.h>
#include <sys/wait.h>

#include <CLI/CLI.hpp>
#include <cstring>

#include "kernels/catalogue.hpp"
#include "runtime/calibration.hpp"
#include "runtime/settings.hpp"
#include "tools/cli/command_line.hpp"
#include "tools/cli/options.hpp"
#include "tools/cli/preload.hpp"
#include "tools/cli/progress_bar.hpp"
#include "tools/cli/report_files.hpp"
#include "tools/cli/run_process.hpp"
#include "tools/doctor/program.hpp"
#include "tools/trial/advice.hpp"
#include "tools/trial/measure.hpp"
#include "tools/trial/views.hpp"
#include "tools/tuner/campaign.hpp"
#include "tools/tuner/gpu_stopwatch.hpp"

namespace switchblas::cli {
namespace {

namespace fs = std::filesystem;
using Clock = std::chrono::steady_clock;
using Format = BenchReport::Format;
using trial::Trial;

struct TryOptions {
  double seconds = 0;
  double budget = 60;
  std::string table = tuner::kDefaultTable;
  bool json = false;
  ReportFiles files;
  std::vector<std::string> program;  // for the parser's checks alone; see programAsTyped()
};

std::string endingOf(const Ending& ending, double seconds) {
  if (ending.wasStopped) return fmt::format("was stopped after {:g} s", seconds);
  if (WIFSIGNALED(ending.status)) {
    return fmt::format("ended by a signal ({})", strsignal(WTERMSIG(ending.status)));
  }
  return ending.status == 0 ? "" : fmt::format("exited with {}", WEXITSTATUS(ending.status));
}

// This process has not touched CUDA yet, so the program has the GPU to itself.
Trial runProgram(const TryOptions& options, const std::vector<std::string>& program) {
  preloadLibraries();
  const ReportFolder folder(kCensusVariable);
  if (folder.path().empty()) throw std::runtime_error("cannot make a folder in TMPDIR");
  const Clock::time_point start = Clock::now();
  const Ending ending =
      runProcess(program, {.seconds = options.seconds, .printsToStderr = options.json});
  const Census census = readCensus(folder.path());
  if (census.rows.empty() && wasNotStarted(ending.status))
    throw CLI::RuntimeError(WEXITSTATUS(ending.status));
  restoreSignals();
  unsetenv("LD_PRELOAD");  // the doctor would take it for the program's own linking

  Trial result = trial::trialOf(census);
  result.program = program;
  result.ending = endingOf(ending, options.seconds);
  result.runSeconds = std::chrono::duration<double>(ending.time - start).count();
  if (!census.rows.empty()) {
    result.secondsFromFirstCall =
        std::max(std::chrono::duration<double>(ending.time - census.firstCall).count(), 1e-6);
  }
  result.table = options.table;
  return result;
}

void race(Trial& result, const Settings& settings, const trial::GoOn& goOn) {
  constexpr int64_t kFewOutputs = 256;
  harness::loadCublas(result.cublas);
  BenchRace bench({.effort = {.apart = true}, .rivalIsNeverNative = settings.nativeFp32});
  const auto raceOne = [&](const harness::Shape& shape, trial::Calls& calls) {
    const BenchRow row = bench.run(shape);
    calls.kernel = row.choice.kernel;
    if (!row.isTimed()) {
      calls.fault = row.fault;
      return;
    }
    // Among a few outputs, cuBLAS's error may be small by luck.
    const Problem& p = shape.problem;
    calls.isWrong = p.m * p.n * p.batch < kFewOutputs
                        ? harness::isGrosslyWrong(p, row.error, row.cublasError)
                        : !row.fault.empty();
    if (calls.isWrong) {
      calls.fault =
          fmt::format("its error is {:.2g} and cuBLAS's is {:.2g}", row.error, row.cublasError);
    }
    calls.microseconds = row.microseconds;
    calls.cublasMicroseconds = row.cublasMicroseconds;
  };
  trial::raceCalls(result, raceOne, goOn);
}

void tune(Trial& result, const Selector& selector, const Table* calibrated,
          const trial::GoOn& goOn) {
  const harness::Gpu gpu;
  Table table =
      tuner::openTable(result.table, gpu.device(), toolkitOfBuild(), commandLine(), calibrated);
  tuner::GpuStopwatch stopwatch(gpu);
  const tuner::Contest contest{kernelSpecs(), gpu.device(), selector, stopwatch, {}, note};
  trial::tuneCalls(result, contest, table, goOn);
  if (std::ranges::any_of(result.calls, &trial::Calls::isTuned)) saveTable(table, result.table);
}

void measure(Trial& result, double budget) {
  constexpr double kShareForRaces = 0.75;  // at most; tuning gets the rest
  // The races must stay out of the user's recording and log.
  for (const char* name : {"SWITCHBLAS_RECORD", "SWITCHBLAS_LOG", "SWITCHBLAS_VERIFY"})
    unsetenv(name);
  const Settings settings = settingsFromEnvironment(note);
  const DeviceInfo device = harness::currentDevice();
  result.device = device.name;
  const std::shared_ptr<const Table> calibrated = loadCalibration(device, note);
  const Selector selector(kernelSpecs(), device, selectorOptionsOf(settings, calibrated, note));
  ProgressBar bar;
  const auto until = [&bar](double seconds, const char* things) {
    return [=, &bar](size_t done, size_t total) {
      bar.show(done, total, things);
      return bar.secondsSpent() < seconds;
    };
  };
  trial::predict(result, selector);
  if (std::ranges::any_of(result.calls, &trial::Calls::canBeRaced)) {
    race(result, settings, until(kShareForRaces * budget, "shapes raced"));
  }
  result.advice = trial::adviceFor(result, selector);
  if (pinsThePlan(settings) || std::ranges::none_of(result.calls, &trial::Calls::isTimed)) return;
  try {
    tune(result, selector, calibrated.get(), until(budget, "shapes tuned"));
  } catch (const std::runtime_error&) {
    for (trial::Calls& calls : result.calls) calls.tunedMicroseconds = 0;  // none was saved
    throw;
  }
}

void adviseOnReach(Trial& result) {
  for (const doctor::Finding& finding : doctor::checkProgram(result.program.front())) {
    if (finding.status == doctor::Status::ok) continue;
    result.advice.push_back(finding.text + ". " + finding.advice);
  }
  result.advice.emplace_back(trial::kOutOfReach);
}

void tryProgram(const TryOptions& options, const std::vector<std::string>& program) {
  checkDistinct(options.files, options.table, "the table");
  if (fs::exists(options.table)) loadTable(options.table);
  checkFolderOf(options.table);
  OpenReportFiles reports(options.files);
  // Rows are kept for beating the shipped choice, so that is what runs.
  unsetenv("SWITCHBLAS_TABLE");
  Trial result = runProgram(options, program);

  // The run is reported as far as it got, since it may have been a long one.
  std::exception_ptr failure;
  try {
    result.calls.empty() ? adviseOnReach(result) : measure(result, options.budget);
  } catch (const std::runtime_error&) {
    failure = std::current_exception();
  }
  reports.makeEmpty();
  for (auto& [path, format, stream] : reports.files) {
    stream << (format == Format::json ? trial::jsonOf : trial::htmlOf)(result) << std::flush;
  }
  std::cout << (options.json ? jsonOf(result) : textOf(result)) << std::flush;
  reports.check();
  if (failure) std::rethrow_exception(failure);
  if (std::ranges::any_of(result.calls, &trial::Calls::isWrong)) throw CLI::RuntimeError(1);
}

}  // namespace

void addTryCommand(CLI::App& app) {
  const auto options = std::make_shared<TryOptions>();
  CLI::App& command = *app.add_subcommand("try", "Run a program once, and say what it gains");
  const CLI::Range aDayAtMost(0.001, 86400.0);
  command.add_option("--seconds", options->seconds, "Stop the program after this long")
      ->check(aDayAtMost);
  command
      .add_option("--budget", options->budget, "Start no race or tuning after this many seconds")
      ->check(aDayAtMost)
      ->capture_default_str();
  command.add_option("--table", options->table, "The table to make or add to, if tuning gains")
      ->type_name("FILE")
      ->capture_default_str();
  addJsonFlag(command, options->json);
  addReportFile(command, options->files, "--json-file", Format::json,
                "Also write JSON to this file");
  addReportFile(command, options->files, "--html", Format::html, "Also write a page to this file");
  command.add_option("program", options->program, "The program and its arguments, after --")
      ->required();
  command.positionals_at_end();
  command.callback([options, &command] { tryProgram(*options, programAsTyped(command)); });
}

}  // namespace switchblas::cli
