#include "runtime/settings.hpp"

#include <charconv>
#include <cstdlib>
#include <stdexcept>

#include "core/legality.hpp"
#include "core/names.hpp"
#include "kernels/catalogue.hpp"
#include "methods/methods.hpp"
#include "runtime/logging/census.hpp"
#include "runtime/logging/log.hpp"
#include "runtime/logging/rank.hpp"

namespace switchblas {
namespace {

// The place of `value` among `choices`.
int oneOf(std::string_view value, std::initializer_list<std::string_view> choices) {
  std::string expected;
  int index = 0;
  for (const std::string_view choice : choices) {
    if (equalIgnoringCase(value, choice)) return index;
    expected.append(index++ == 0 ? "expected " : " or ").append(choice);
  }
  throw std::runtime_error(expected);
}

bool isOn(std::string_view value) { return oneOf(value, {"0", "1"}) == 1; }

int64_t bytesOfMebibytes(std::string_view value) {
  constexpr int64_t kMost = kLargestScratchLimit >> 20;
  int64_t count = -1;
  const auto [end, error] = std::from_chars(value.begin(), value.end(), count);
  if (end == value.end() && count >= 0 && count <= kMost) return count << 20;
  throw std::runtime_error("expected a whole number from 0 to " + std::to_string(kMost));
}

}  // namespace

Settings settingsFromEnvironment(const std::function<void(const std::string&)>& complain) {
  using Text = const std::string&;
  const auto read = [&](Text name, const std::function<void(Text)>& use) {
    const char* const value = std::getenv(name.c_str());
    if (value == nullptr || *value == '\0') return;
    try {
      use(value);
    } catch (const std::exception& error) {
      complain(name + "=" + value + " is ignored: " + error.what());
    }
  };

  Settings s;
  read("SWITCHBLAS_DISABLE", [&](Text value) { s.disabled = isOn(value); });
  read("SWITCHBLAS_FALLBACK", [&](Text value) {
    s.neverFallsBack = oneOf(value, {"auto", "never"}) == 1;
  });
  read("SWITCHBLAS_FP32", [&](Text value) {
    const int choice = oneOf(value, {"auto", "native", "bf16"});
    s.nativeFp32 = choice == 1;
    s.withoutPairs = choice == 2;
  });
  read("SWITCHBLAS_FP64", [&](Text value) {
    s.withoutResidues = oneOf(value, {"auto", "native"}) == 1;
  });
  read("SWITCHBLAS_SCRATCH_MB", [&](Text value) { s.scratchLimit = bytesOfMebibytes(value); });
  read("NVIDIA_TF32_OVERRIDE", [&](Text value) { s.tf32Override = isOn(value); });
  read("SWITCHBLAS_LOG", [&](Text value) {
    s.log = static_cast<LogLevel>(oneOf(value, {"off", "summary", "calls"}));
  });
  if (s.log != LogLevel::off) {
    read("SWITCHBLAS_LOG_FILE", [](Text path) { logToFile(pathOfRank(path)); });
  }
  read("SWITCHBLAS_KERNEL", [&](Text name) { s.forcedKernel = kernelNamed(name); });
  read("SWITCHBLAS_TABLE", [&](Text path) { s.userTable = loadTable(path); });
  read("SWITCHBLAS_RECORD",
       [&](Text path) { s.recorder = std::make_shared<Recorder>(pathOfRank(path)); });
  read(kCensusVariable, [&](Text path) { s.censusFolder = path; });
  read("SWITCHBLAS_VERIFY", [&](Text value) { s.verifies = isOn(value); });
  read("SWITCHBLAS_BATCH_INVARIANT", [&](Text value) { s.batchInvariant = isOn(value); });
  read("SWITCHBLAS_LOAD_CUBLAS", isOn);  // only checked here; loaded_copies.cpp obeys it
  return s;
}

SelectorOptions selectorOptionsOf(const Settings& settings, std::shared_ptr<const Table> calibrated,
                                  const std::function<void(const std::string&)>& complain) {
  return {.forcedKernel = settings.forcedKernel,
          .userTable = settings.userTable,
          .warn = complain,
          .calibrated = std::move(calibrated),
          .batchInvariant = settings.batchInvariant,
          .withoutPairs = settings.withoutPairs,
          .withoutResidues = settings.withoutResidues};
}

std::string whyForcedKernelIsUnused(int kernel, const Problem& problem, const DeviceInfo& device) {
  const KernelSpec& spec = kernelSpecs()[static_cast<size_t>(kernel)];
  const std::string_view why = whyPlanIsIllegal(spec, {.kernel = kernel}, problem, device);
  if (!why.empty()) return std::string(why);
  if (spec.arithmetic == Arithmetic::residues) {
    const Plan plan{.kernel = kernel, .method = methodOf(spec)};
    const std::string_view ofMethod = whyIllegal(kernelSpecs(), plan, problem, device);
    return std::string(
        ofMethod.empty() ? "it is not batch-invariant, or SWITCHBLAS_FP64 rules it out" : ofMethod);
  }
  if (tableFor(shippedTables(), device) == nullptr) {
    return "it is not batch-invariant, or `switchblas calibrate` dropped it";
  }
  return spec.arithmetic == Arithmetic::f16Pair
             ? "it is not batch-invariant, or SWITCHBLAS_FP32 rules it out"
             : "it is not batch-invariant";
}

int kernelNamed(std::string_view name) {
  if (const std::optional<int> index = findKernel(kernelSpecs(), name)) return *index;
  throw std::runtime_error("no kernel is called '" + std::string(name) +
                           "'; `switchblas kernels` lists them");
}

}  // namespace switchblas
