// `switchblas explain`: which plan a problem gets, where that choice comes from, and what else was
// in the running; for a file, a line for each problem. It needs no GPU.
#include <fmt/core.h>

#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "core/legality.hpp"
#include "core/one_row.hpp"
#include "core/typical_call.hpp"
#include "heuristics/decide.hpp"
#include "heuristics/scratch_advice.hpp"
#include "kernels/catalogue.hpp"
#include "runtime/calibration.hpp"
#include "runtime/settings.hpp"
#include "tools/cli/shape_choice.hpp"
#include "tools/harness/gpu.hpp"

namespace switchblas::cli {
namespace {

using Json = nlohmann::ordered_json;

constexpr const char* kDeviceWithoutGpu = "h100";

struct ExplainOptions {
  ProblemOptions problem;
  std::string device;
  std::string table;
  std::string kernel;
  size_t candidates = 5;
  bool json = false;
};

struct Explanation {
  Problem problem;
  DeviceInfo device;
  Decision ours;
  const char* whyCublas = nullptr;  // gets the call by default
  std::optional<TableRow> row;      // that decided
  std::vector<Candidate> candidates;
  std::optional<ScratchAdvice> moreScratch;
  std::map<std::string_view, int> illegal;  // kernels, by reason

  bool isServed() const { return ours.whyCublas == nullptr; }
};

DeviceInfo deviceToExplain(const std::string& name) {
  const bool assumes = name.empty() && !harness::hasGpu();
  if (assumes) note("no GPU found, so this is for an H100; --device names another");
  return deviceOf(assumes ? kDeviceWithoutGpu : name);
}

Settings settingsOf(const ExplainOptions& options) {
  Settings settings = settingsFromEnvironment(note);
  if (!options.table.empty()) settings.userTable = loadTable(options.table);
  if (!options.kernel.empty()) settings.forcedKernel = kernelNamed(options.kernel);
  return settings;
}

// If no kernel serves the problem, only `ours.whyCublas` says more.
Explanation explain(const Problem& problem, const DeviceInfo& device, const Settings& settings,
                    const Selector& selector, size_t candidates) {
  Explanation e{.problem = problem, .device = device};
  if (settings.nativeFp32 && shapeTypeOf(e.problem) == "f32")
    e.problem.precision = Precision::native;
  if (settings.scratchLimit) e.problem.scratchLimit = *settings.scratchLimit;
  if (!pinsThePlan(settings)) e.problem = asItRuns(e.problem);
  const TypicalCall typical(e.problem);
  e.ours = decide(typical.call(), selector, true);
  if (!e.isServed()) return e;
  // Neither an inner product nor a matrix times its own transpose is forwarded for speed.
  Call made = typical.call();
  made.staysHere =
      problem.operation == Operation::lowerTiles ||
      (problem.operation == Operation::gram && problem.conjugated == Conjugated::neither);
  e.whyCublas = decide(made, selector, settings.forcedKernel.has_value()).whyCublas;
  if (settings.forcedKernel && e.ours.shown.source != Source::forced) {
    const int forced = *settings.forcedKernel;
    note(fmt::format("the forced kernel {} cannot run {}: {}",
                     kernelSpecs()[static_cast<size_t>(forced)].name, toString(e.problem),
                     whyForcedKernelIsUnused(forced, e.problem, e.device)));
  }
  if (const TableRow* row = selector.rowOf(e.problem, e.ours.choice)) e.row = *row;
  e.candidates = selector.rank(e.problem, candidates);
  if (!pinsThePlan(settings)) e.moreScratch = forecastScratch(e.problem, selector).advice();
  for (const KernelSpec& spec : kernelSpecs())
    ++e.illegal[whyKernelIsIllegal(spec, e.problem, e.device)];
  e.illegal.erase("");
  return e;
}

double hundredths(double value) { return std::round(value * 100) / 100; }

Json jsonOf(const Plan& plan) {
  return {{"kernel",
           plan.hasKernel() ? Json(kernelSpecs()[static_cast<size_t>(plan.kernel)].name) : Json()},
          {"split_k", plan.splitK},
          {"reduction", nameOf(plan.reduction)},
          {"band", plan.band},
          {"method", nameOf(plan.method)}};
}

Json jsonOf(const Explanation& e) {
  if (!e.isServed()) {
    return {{"problem", toString(e.problem)},
            {"device", e.device.name},
            {"not_served", e.ours.whyCublas}};
  }
  const Choice& shown = e.ours.shown;
  const KernelSpec& spec = *shown.spec;
  Json json = jsonOf(shown.plan);
  json["source"] = nameOf(shown.source);
  json["problem"] = toString(e.problem);
  json["device"] = e.device.name;
  json["tile"] = {spec.tile.m, spec.tile.n, spec.tile.k};
  json["stages"] = spec.stages;
  json["cluster"] = {spec.cluster.m, spec.cluster.n};
  json["scratch_bytes"] = e.ours.scratchBytes;
  if (e.moreScratch) json["advised_scratch_mb"] = e.moreScratch->mebibytes;
  if (e.whyCublas != nullptr) json["prefers_cublas"] = e.whyCublas;
  if (e.ours.choice.slowdown > 0) json["time_over_cublas"] = hundredths(e.ours.choice.slowdown);
  if (e.row && e.row->microseconds > 0) json["measured_us"] = hundredths(e.row->microseconds);
  if (e.row && e.row->cublasMicroseconds > 0)
    json["cublas_us"] = hundredths(e.row->cublasMicroseconds);
  json["candidates"] = Json::array();
  for (const Candidate& candidate : e.candidates) {
    json["candidates"].emplace_back(jsonOf(candidate.plan))["predicted_us"] =
        hundredths(candidate.microseconds);
  }
  json["illegal"] = Json::object();
  for (const auto& [why, count] : e.illegal) json["illegal"][std::string(why)] = count;
  return json;
}

void printText(const Explanation& e) {
  const Choice& choice = e.ours.choice;
  const Plan& plan = e.ours.shown.plan;
  const KernelSpec& spec = *e.ours.shown.spec;
  const auto line = [](std::string_view label, const auto& value) {
    fmt::print("  {:<10}{}\n", label, value);
  };
  fmt::print("{} on {}\n\n", toString(e.problem), e.device.name);
  line("method", choice.plan.hasKernel()
                     ? std::string(nameOf(plan.method))
                     : toString(choice.plan, kernelSpecs()) + "; the first runs as follows");
  line("kernel", spec.name);
  line("tile", fmt::format("{} x {} x {}", spec.tile.m, spec.tile.n, spec.tile.k));
  line("stages", spec.stages);
  line("cluster", fmt::format("{} x {}", spec.cluster.m, spec.cluster.n));
  line("split-K", fmt::format("{} (reduction: {})", plan.splitK, nameOf(plan.reduction)));
  line("band", plan.band);
  line("scratch", fmt::format("{} bytes", e.ours.scratchBytes));
  line("source", nameOf(e.ours.shown.source));
  if (e.row && e.row->microseconds > 0) {
    const float rival = e.row->cublasMicroseconds;
    line("measured", fmt::format("{:.2f} us{}", e.row->microseconds,
                                 rival > 0 ? fmt::format("; cuBLAS {:.2f} us", rival) : ""));
  } else if (choice.slowdown > 0) {
    line("expected", fmt::format("{:.2f} of cuBLAS's time", choice.slowdown));
  }
  if (e.whyCublas != nullptr) {
    fmt::print("\nBy default cuBLAS gets this call where it is present: {}.\n", e.whyCublas);
  }
  if (e.moreScratch) fmt::print("\n{}\n", e.moreScratch->sentenceOn("its time"));
  fmt::print("\nBest by the cost model (* is the choice)\n");
  for (const Candidate& candidate : e.candidates) {
    Plan listed = candidate.plan;
    listed.band = choice.plan.band;
    fmt::print("{} {:10.2f} us  {}\n", listed == choice.plan ? '*' : ' ', candidate.microseconds,
               toString(listed, kernelSpecs()));
  }
  fmt::print("\nKernels that cannot run it\n");
  for (const auto& [why, count] : e.illegal) fmt::print("{:6}  {}\n", count, why);
}

void printLines(const std::vector<Explanation>& all) {
  size_t width = 0;
  for (const Explanation& e : all) width = std::max(width, toString(e.problem).size());
  constexpr const char* kLine = "{:<{}}  {:<10}  {}\n";
  fmt::print(kLine, "problem", width, "source", "plan on " + all.front().device.name);
  for (const Explanation& e : all) {
    if (!e.isServed()) {
      fmt::print(kLine, toString(e.problem), width, "no kernel", e.ours.whyCublas);
      continue;
    }
    std::string plan = toString(e.ours.choice.plan, kernelSpecs());
    if (e.whyCublas != nullptr) plan += fmt::format("; by default cuBLAS gets it: {}", e.whyCublas);
    fmt::print(kLine, toString(e.problem), width, nameOf(e.ours.shown.source), plan);
  }
}

std::vector<Explanation> explainAll(const ExplainOptions& options) {
  const std::vector<harness::Shape> shapes = chosenShapes(options.problem, "");
  const DeviceInfo device = deviceToExplain(options.device);
  const Settings settings = settingsOf(options);
  const Selector selector(kernelSpecs(), device,
                          selectorOptionsOf(settings, loadCalibration(device, note), note));
  std::vector<Explanation> all;
  for (const harness::Shape& shape : shapes) {
    all.push_back(explain(shape.problem, device, settings, selector, options.candidates));
  }
  return all;
}

void checkServed(const Explanation& e) {
  if (e.isServed()) return;
  throw std::runtime_error(fmt::format("no kernel serves {} on {}: {}", toString(e.problem),
                                       e.device.name, e.ours.whyCublas));
}

void printJson(const Json& json) { std::cout << json.dump(2) << '\n'; }

void explainSizes(const ExplainOptions& options) {
  const Explanation e = explainAll(options).front();
  checkServed(e);
  options.json ? printJson(jsonOf(e)) : printText(e);
}

void explainFile(const ExplainOptions& options) {
  const std::vector<Explanation> all = explainAll(options);
  if (options.json) {
    Json list = Json::array();
    for (const Explanation& e : all) list.push_back(jsonOf(e));
    printJson(list);
  } else {
    printLines(all);
  }
  std::ranges::for_each(all, checkServed);
}

}  // namespace

void addExplainCommand(CLI::App& app) {
  constexpr int kMostCandidates = 1000;
  const auto options = std::make_shared<ExplainOptions>();
  CLI::App& command = *app.add_subcommand("explain", "Show which kernel a problem gets, and why");
  addProblemOptions(command, options->problem);
  command.add_flag("--reads-c", options->problem.readsC, "beta is not 0");
  addEpilogueOption(command, options->problem);
  addDeviceOption(command, options->device);
  command.add_option("--table", options->table,
                     "A table over the shipped one, as SWITCHBLAS_TABLE");
  command.add_option("--kernel", options->kernel, "Force this kernel, as SWITCHBLAS_KERNEL");
  command.add_option("--candidates", options->candidates, "How many plans to list")
      ->check(CLI::Range(1, kMostCandidates))
      ->capture_default_str();
  addJsonFlag(command, options->json);
  command.callback(
      [options] { (options->problem.sizes.size() == 1 ? explainFile : explainSizes)(*options); });
}

}  // namespace switchblas::cli
