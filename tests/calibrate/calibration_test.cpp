// The whole calibration, with real child processes on a simulated GPU.
#include "tools/calibrate/calibration.hpp"

#include <unistd.h>

#include <csignal>
#include <fstream>
#include <iterator>
#include <set>

#include "core/typical_call.hpp"
#include "heuristics/decide.hpp"
#include "runtime/calibration.hpp"
#include "tests/calibrate/cache_folder.hpp"
#include "tests/support/catch.hpp"
#include "tests/tuner/simulated_gpu.hpp"
#include "tools/checker/cases.hpp"
#include "tools/tuner/sampler.hpp"

namespace switchblas::test {
namespace {

namespace fs = std::filesystem;
using namespace calibrate;

enum class Fault : uint8_t { wrong, crash, hang, noMemory };

struct Card {
  Card() {
    for (const KernelSpec& spec : madeUpSpecs()) {
      if (checker::runsOn(spec, device) && checker::isChecked(spec)) legal.push_back(spec.name);
    }
  }

  void check(std::span<const std::string> names) const {
    std::puts("a line of some library");
    say(kReady);
    for (const std::string& name : names) {
      std::ofstream(cache / "checked", std::ios::app) << name << '\n';
      const auto fault = faults.find(name);
      if (fault == faults.end()) {
        say(kPass);
        continue;
      }
      if (fault->second == Fault::wrong) return say(kFail, "fails on 1x1x1");
      if (fault->second == Fault::noMemory) return say(kError, "out of memory");
      std::raise(fault->second == Fault::crash ? SIGKILL : SIGSTOP);
    }
  }

  void time(double seconds) const try {
    SimulatedGpu gpu;
    gpu.device = device;
    gpu.wrongKernel = wrongInRaces;
    gpu.onPrepare = [&](const Problem& problem, const Chooser&) {
      onShape(gpu.shapes);
      const bool isListed = std::ranges::count(gpu.timed, droppedKernel, &Plan::kernel) > 0;
      if (isListed) say(kError, "a dropped kernel ran before " + toString(problem));
      gpu.timed.clear();
    };
    timeSample(WorkFolder(path()), madeUpSpecs(), device, gpu, seconds, sampled);
  } catch (const std::runtime_error& error) {
    say(kError, error.what());
  }

  Table run(bool startsOver = false) {
    return calibrate::run({.specs = madeUpSpecs(),
                           .device = device,
                           .limits = limits,
                           .startsOver = startsOver,
                           .checkKernels = [this](auto names) { check(names); },
                           .timeSample = [this](double seconds) { time(seconds); },
                           .report = [this](const std::string& text) { reports += text + '\n'; },
                           .progress = [](auto...) {}});
  }

  std::multiset<std::string> checked() const {
    std::ifstream file(cache / "checked");
    return {std::istream_iterator<std::string>(file), {}};
  }
  bool eachWasCheckedOnce() const { return checked() == std::multiset(legal.begin(), legal.end()); }
  fs::path path() const { return calibrationPathOf(device); }

  CacheFolder cache;
  DeviceInfo device = describedDevice("a100").value();
  std::vector<std::string> legal;
  Limits limits;
  size_t sampled = 150;  // few, since a fit takes long
  std::map<std::string, Fault> faults;
  std::optional<int> wrongInRaces;
  int droppedKernel = -2;
  std::function<void(int timed)> onShape = [](int) {};
  std::string reports;
};

TEST_CASE("Calibration drops a kernel that is wrong, crashes or hangs", "[calibrate]") {
  const auto [fault, words] = GENERATE(table<Fault, std::string>(
      {{Fault::wrong, "fails on 1x1x1"}, {Fault::crash, "crashes"}, {Fault::hang, "hangs"}}));
  Card card;
  const Problem problem = shapeOf("bf16", Layout::nn, 2048, 2048, 2048);
  const Choice favourite = Selector(madeUpSpecs(), card.device).choose(problem).value();
  const std::string name = favourite.spec->name;
  card.faults[name] = fault;
  card.droppedKernel = favourite.plan.kernel;
  if (fault == Fault::hang) card.limits.secondsPerKernel = 3;
  card.run();
  CHECK(card.reports == "dropping " + name + ", which " + words + "\n");
  CHECK(card.eachWasCheckedOnce());
  CHECK(!fs::exists(WorkFolder(card.path()).path));

  const auto table = loadCalibration(card.device, [](const std::string& why) { FAIL(why); });
  REQUIRE(table != nullptr);
  CHECK(!table->constants.empty());
  CHECK(table->rows.size() > 100);
  const auto mine = std::make_shared<Table>(Table{card.device});
  mine->put({problem}, name);
  for (const SelectorOptions& options :
       {SelectorOptions{.calibrated = table},
        SelectorOptions{.userTable = mine, .calibrated = table},
        SelectorOptions{.userTable = mine, .calibrated = table, .batchInvariant = true},
        SelectorOptions{.forcedKernel = favourite.plan.kernel, .calibrated = table}}) {
    CHECK(Selector(madeUpSpecs(), card.device, options).choose(problem).value().spec->name != name);
  }
}

TEST_CASE("A calibrated card serves what it wins, and forwards what it loses", "[calibrate]") {
  Card card;
  card.sampled = 2500;  // enough for a forecaster
  const Selector selector(madeUpSpecs(), card.device,
                          {.calibrated = std::make_shared<Table>(card.run())});
  const auto isServed = [&](int64_t side) {
    const TypicalCall typical(shapeOf("bf16", Layout::nn, side, side, side));
    return decide(typical.call(), selector, false).whyCublas == nullptr;
  };
  // The simulated cuBLAS takes one time for every shape.
  CHECK(isServed(96));
  CHECK(!isServed(8000));
}

TEST_CASE("A kernel that passes its checks and is wrong in a race is dropped", "[calibrate]") {
  Card card;
  const Table first = card.run();
  const std::string name = first.kernels.back();
  card.wrongInRaces = findKernel(madeUpSpecs(), name);
  const Table second = card.run(true);
  CHECK(card.reports.starts_with("dropping " + name + ", which fails on "));
  CHECK(std::ranges::count(second.dropped, name) == 1);
  CHECK(second.rows.size() == first.rows.size());
}

TEST_CASE("Calibration goes on where it was stopped", "[calibrate]") {
  Card card;
  card.faults[card.legal.at(3)] = Fault::noMemory;
  CHECK(failureOf([&] { card.run(); }) == "out of memory");
  card.faults.clear();
  card.limits.secondsToFit = card.limits.seconds;
  CHECK(mentions(failureOf([&] { card.run(); }), "time is up with 0 shapes timed"));
  CHECK(card.checked().size() == card.legal.size() + 1);

  card.limits = {};
  card.onShape = [](int timed) {
    if (timed == 100) std::raise(SIGKILL);
  };
  CHECK(mentions(failureOf([&] { card.run(); }), "the GPU failed"));
  CHECK(!fs::exists(card.path()));
  CHECK(tuner::readTimings(std::array{WorkFolder(card.path()).timings().string()}, madeUpSpecs())
            .shapes.size() == 100);
  card.onShape = [](int) {};
  const Table table = card.run();
  CHECK(table.rows.size() > 100);
  CHECK(card.reports.empty());
  CHECK(card.checked().size() == card.legal.size() + 1);
}

TEST_CASE("Calibration stores no table that it cannot vouch for", "[calibrate]") {
  Card card;
  std::string expected;
  SECTION("no kernel works") {
    for (const std::string& name : card.legal) card.faults[name] = Fault::wrong;
    expected = "no kernel of this build works";
  }
  SECTION("a race hangs") {
    card.limits.secondsPerShape = 1;
    card.onShape = [](int) { std::raise(SIGSTOP); };
    expected = "the GPU hung";
  }
  SECTION("most shapes fail") {
    card.onShape = [](int) { throw std::runtime_error("out of memory"); };
    expected = "out of memory";
  }
  SECTION("time runs out") {
    card.limits.seconds = 1;
    card.faults[card.legal.front()] = Fault::hang;
    expected = "time is up with 0 of";
  }
  const std::string failure = failureOf([&] { card.run(); });
  INFO(failure);
  CHECK(mentions(failure, expected));
  CHECK(!fs::exists(card.path()));
}

TEST_CASE("Ranks that calibrate at once do the work once", "[calibrate]") {
  Card card;
  const auto rank = [&card] { say(kDone, std::to_string(card.run().rows.size())); };
  std::array ranks{ChildProcess(rank), ChildProcess(rank), ChildProcess(rank)};
  for (ChildProcess& each : ranks) {
    const auto line = each.readLine(Clock::now() + std::chrono::minutes(5));
    CHECK(line == "DONE " + std::to_string(loadTable(card.path())->rows.size()));
  }
  CHECK(card.eachWasCheckedOnce());
}

TEST_CASE("Calibration is repeated on request, and for a damaged table", "[calibrate]") {
  Card card;
  card.run();
  card.run();
  CHECK(card.eachWasCheckedOnce());
  card.run(true);
  CHECK(card.checked().size() == 2 * card.legal.size());
  fs::resize_file(card.path(), 100);
  card.run();
  CHECK(card.checked().size() == 3 * card.legal.size());
}

}  // namespace
}  // namespace switchblas::test
