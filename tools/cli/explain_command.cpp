// `switchblas explain`: which plan a problem gets, where that choice comes from, and what else was
// in the running. It needs no GPU.
#include <CLI/CLI.hpp>
#include <nlohmann/json.hpp>

#include "core/legality.hpp"
#include "core/one_row.hpp"
#include "heuristics/selector.hpp"
#include "kernels/catalogue.hpp"
#include "runtime/settings.hpp"
#include "tools/cli/options.hpp"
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
  Choice choice;
  std::optional<TableRow> row;  // that decided
  std::vector<Candidate> candidates;
  std::map<std::string_view, int> illegal;  // kernels, by reason
};

void note(const std::string& message) { std::cerr << "switchblas: " << message << '\n'; }

const KernelSpec& specOf(const Plan& plan) {
  return kernelSpecs()[static_cast<size_t>(plan.kernel)];
}

std::optional<TableRow> decidingRow(const Explanation& e, const Table* userTable) {
  const Source source = e.choice.source;
  if (source != Source::userTable && source != Source::shippedTable) return std::nullopt;
  const Table& table =
      source == Source::userTable ? *userTable : *tableFor(shippedTables(), e.device);
  for (const TableRow& row : table.rowsFor(e.problem)) {
    if (table.kernels[static_cast<size_t>(row.plan.kernel)] == specOf(e.choice.plan).name)
      return row;
  }
  return std::nullopt;
}

Explanation explain(const ExplainOptions& options) {
  Explanation e{.problem = problemOf(options.problem)};
  const bool assumes = options.device.empty() && !harness::hasGpu();
  if (assumes) note("no GPU found, so this is for an H100; --device names another");
  e.device = deviceOf(assumes ? kDeviceWithoutGpu : options.device);

  Settings settings = settingsFromEnvironment(note);
  if (!options.table.empty()) settings.userTable = loadTable(options.table);
  if (!options.kernel.empty()) settings.forcedKernel = kernelNamed(options.kernel);
  if (settings.nativeFp32 && shapeTypeOf(e.problem) == "f32")
    e.problem.precision = Precision::native;

  const Selector selector(kernelSpecs(), e.device, selectorOptionsOf(settings, note));
  if (!pinsThePlan(settings)) e.problem = asItRuns(e.problem);
  const std::optional<Choice> choice = selector.choose(e.problem);
  if (!choice)
    throw std::runtime_error("no kernel serves " + toString(e.problem) + " on " + e.device.name);
  e.choice = *choice;
  if (settings.forcedKernel && choice->source != Source::forced) {
    const Plan forced{.kernel = *settings.forcedKernel};
    note("the forced kernel " + specOf(forced).name +
         " cannot run this: " + whyForcedKernelIsUnused(forced.kernel, e.problem, e.device));
  }
  e.row = decidingRow(e, settings.userTable.get());
  e.candidates = selector.rank(e.problem, options.candidates);
  for (const KernelSpec& spec : kernelSpecs())
    ++e.illegal[whyKernelIsIllegal(spec, e.problem, e.device)];
  e.illegal.erase("");
  return e;
}

double hundredths(double value) { return std::round(value * 100) / 100; }

Json jsonOf(const Plan& plan) {
  return {{"kernel", specOf(plan).name},
          {"split_k", plan.splitK},
          {"reduction", nameOf(plan.reduction)},
          {"band", plan.band}};
}

void printJson(const Explanation& e) {
  const KernelSpec& spec = specOf(e.choice.plan);
  Json json = jsonOf(e.choice.plan);
  json["source"] = nameOf(e.choice.source);
  json["problem"] = toString(e.problem);
  json["device"] = e.device.name;
  json["tile"] = {spec.tile.m, spec.tile.n, spec.tile.k};
  json["stages"] = spec.stages;
  json["cluster"] = {spec.cluster.m, spec.cluster.n};
  json["scratch_bytes"] = e.choice.scratch.bytes();
  if (e.choice.advice != Advice::serve) json["prefers_cublas"] = wordsFor(e.choice.advice);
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
  std::cout << json.dump(2) << '\n';
}

void printText(const Explanation& e) {
  const Plan& plan = e.choice.plan;
  const KernelSpec& spec = specOf(plan);
  std::cout << toString(e.problem) << " on " << e.device.name << "\n\n"
            << "  kernel    " << spec.name << '\n'
            << "  tile      " << spec.tile.m << " x " << spec.tile.n << " x " << spec.tile.k << '\n'
            << "  stages    " << spec.stages << '\n'
            << "  cluster   " << spec.cluster.m << " x " << spec.cluster.n << '\n'
            << "  split-K   " << plan.splitK << " (reduction: " << nameOf(plan.reduction) << ")\n"
            << "  band      " << plan.band << '\n'
            << "  scratch   " << e.choice.scratch.bytes() << " bytes\n"
            << "  source    " << nameOf(e.choice.source) << '\n'
            << std::fixed << std::setprecision(2);
  if (e.row && e.row->microseconds > 0) {
    std::cout << "  measured  " << e.row->microseconds << " us";
    if (e.row->cublasMicroseconds > 0)
      std::cout << "; cuBLAS " << e.row->cublasMicroseconds << " us";
    std::cout << '\n';
  }
  if (e.choice.advice != Advice::serve) {
    std::cout << "\nBy default cuBLAS gets this call where it is present: "
              << wordsFor(e.choice.advice) << ".\n";
  }
  std::cout << "\nBest by the cost model (* is the choice)\n";
  for (const Candidate& candidate : e.candidates) {
    Plan listed = candidate.plan;
    listed.band = plan.band;
    std::cout << (listed == plan ? "* " : "  ") << std::setw(10) << candidate.microseconds
              << " us  " << toString(listed, kernelSpecs()) << '\n';
  }
  std::cout << "\nKernels that cannot run it\n";
  for (const auto& [why, count] : e.illegal)
    std::cout << std::setw(6) << count << "  " << why << '\n';
}

}  // namespace

void addExplainCommand(CLI::App& app) {
  constexpr int kMostCandidates = 1000;
  const auto options = std::make_shared<ExplainOptions>();
  CLI::App& command = *app.add_subcommand("explain", "Show which kernel a problem gets, and why");
  addProblemOptions(command, options->problem);
  addDeviceOption(command, options->device);
  command.add_option("--table", options->table,
                     "A table over the shipped one, as SWITCHBLAS_TABLE");
  command.add_option("--kernel", options->kernel, "Force this kernel, as SWITCHBLAS_KERNEL");
  command.add_option("--candidates", options->candidates, "How many plans to list")
      ->check(CLI::Range(1, kMostCandidates))
      ->capture_default_str();
  addJsonFlag(command, options->json);
  command.callback([options] { (options->json ? printJson : printText)(explain(*options)); });
}

}  // namespace switchblas::cli
