#include "runtime/settings.hpp"

#include <map>

#include "kernels/catalogue.hpp"
#include "runtime/switchboard.hpp"
#include "tests/support/catch.hpp"

namespace switchblas {
namespace {

using Variables = std::map<std::string, std::string>;

struct Reading {
  explicit Reading(const Variables& variables) {
    for (const auto& [name, value] : variables) setenv(name.c_str(), value.c_str(), 1);
    settings =
        settingsFromEnvironment([&](const std::string& text) { complaints.push_back(text); });
    for (const auto& [name, value] : variables) unsetenv(name.c_str());
  }

  Settings settings;
  std::vector<std::string> complaints;
};

TEST_CASE("Settings are read in any letter case, and an empty one is unset", "[runtime]") {
  const Reading reading({{"SWITCHBLAS_DISABLE", ""},
                         {"SWITCHBLAS_FALLBACK", "Never"},
                         {"SWITCHBLAS_FP32", "NATIVE"},
                         {"SWITCHBLAS_LOG", "calls"},
                         {"SWITCHBLAS_KERNEL", kernelSpecs().back().name},
                         {"NVIDIA_TF32_OVERRIDE", "0"}});
  CHECK(reading.complaints.empty());
  const Settings& settings = reading.settings;
  CHECK(!settings.disabled);
  CHECK(settings.neverFallsBack);
  CHECK(settings.nativeFp32);
  CHECK(settings.log == LogLevel::calls);
  CHECK(settings.forcedKernel == std::ssize(kernelSpecs()) - 1);
  CHECK(settings.tf32Override == false);
}

TEST_CASE("A value that cannot be used gets one complaint that names it", "[runtime]") {
  const std::string name =
      GENERATE("SWITCHBLAS_DISABLE", "SWITCHBLAS_FALLBACK", "SWITCHBLAS_FP32", "SWITCHBLAS_LOG",
               "SWITCHBLAS_KERNEL", "SWITCHBLAS_TABLE", "SWITCHBLAS_RECORD", "SWITCHBLAS_VERIFY",
               "SWITCHBLAS_BATCH_INVARIANT", "SWITCHBLAS_SCRATCH_MB", "SWITCHBLAS_FP64");
  const Reading reading(Variables{{name, "no/such/thing"}});
  REQUIRE(reading.complaints.size() == 1);
  CHECK(reading.complaints.front().starts_with(name + "=no/such/thing is ignored: "));
}

TEST_CASE("The scratch limit is a whole number of mebibytes within bounds", "[runtime]") {
  CHECK(Reading(Variables{{"SWITCHBLAS_SCRATCH_MB", "2048"}}).settings.scratchLimit == int64_t{2}
                                                                                           << 30);
  CHECK(Reading(Variables{{"SWITCHBLAS_SCRATCH_MB", "0"}}).settings.scratchLimit == 0);
  for (const char* value : {"-1", "1.5", "256MB", "16385", "99999999999999999999"}) {
    const Reading reading(Variables{{"SWITCHBLAS_SCRATCH_MB", value}});
    CHECK(!reading.settings.scratchLimit);
    CHECK(reading.complaints.size() == 1);
  }
}

TEST_CASE("FP32 keeps to the three-part split if asked, or without scratch", "[runtime]") {
  const auto arithmeticWith = [](const char* mode, int64_t scratchLimit) {
    const Switchboard board(Reading(Variables{{"SWITCHBLAS_FP32", mode}}).settings);
    const Problem problem{.m = 4096, .n = 4096, .k = 4096, .scratchLimit = scratchLimit};
    return board.choose(problem, describedDevice("h100").value()).value().spec->arithmetic;
  };
  CHECK(arithmeticWith("auto", kDefaultScratchLimit) == Arithmetic::f16Pair);
  CHECK(arithmeticWith("bf16", kDefaultScratchLimit) == Arithmetic::splitBf16);
  CHECK(arithmeticWith("auto", 0) == Arithmetic::splitBf16);
}

TEST_CASE("A change of settings empties the plan cache", "[runtime]") {
  const Problem problem{.m = 1, .n = 2, .k = 3};
  thisThread().plans.insert(problem, {}, {});
  CHECK(thisThread().plans.find(problem, {}) != nullptr);
  changeSettings([](Settings& settings) { settings.userTable = nullptr; });
  CHECK(thisThread().plans.find(problem, {}) == nullptr);
}

TEST_CASE("Each device has its own selector", "[runtime]") {
  const Switchboard board({});
  const Problem problem{
      .m = 4096, .n = 4096, .k = 4096, .input = DataType::bf16, .output = DataType::bf16};
  for (const char* name : {"h100", "a100", "h100"}) {
    const DeviceInfo device = *describedDevice(name);
    CHECK(board.choose(problem, device)->plan ==
          Selector(kernelSpecs(), device).choose(problem)->plan);
  }
}

}  // namespace
}  // namespace switchblas
