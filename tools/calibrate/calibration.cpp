#include "tools/calibrate/calibration.hpp"

#include <fmt/core.h>

#include "runtime/calibration.hpp"
#include "tools/checker/cases.hpp"
#include "tools/tuner/fit_table.hpp"
#include "tools/tuner/train_ranker.hpp"

namespace switchblas::calibrate {
namespace {

namespace fs = std::filesystem;

constexpr size_t kKernelsPerChild = 64;

Clock::time_point inSeconds(double seconds) {
  return Clock::now() +
         std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
}

[[noreturn]] void runOutOfTime(const std::string& progress) {
  throw std::runtime_error("time is up " + progress +
                           "; run `switchblas calibrate` again to go on");
}

struct Message {
  std::string word;  // empty if the worker has ended or is silent
  std::string rest;
};

// Throws if the worker reports an error. Lines of others, such as a library's log, are passed over.
Message listenTo(ChildProcess& worker, Clock::time_point deadline) {
  while (const std::optional<std::string> line = worker.readLine(deadline)) {
    for (const std::string_view word : {kReady, kPass, kFail, kTimed, kDone, kError}) {
      if (!line->starts_with(std::string(word) + ' ')) continue;
      Message message{std::string(word), line->substr(word.size() + 1)};
      if (word == kError) throw std::runtime_error(message.rest);
      return message;
    }
  }
  return {};
}

enum class Timed : uint8_t { all, untilTimeWasUp, untilKernelFailed };

class Calibrator {
 public:
  explicit Calibrator(const Calibration& given)
      : given_(given),
        tablePath_(calibrationPathOf(given.device)),
        folder_(tablePath_),
        deadline_(inSeconds(given.limits.seconds)) {}

  Table run() {
    if (tablePath_.empty())
      throw std::runtime_error("set HOME or XDG_CACHE_HOME to an absolute path");
    const TableLock lock(tablePath_);
    const bool isFirst = lock.take({});
    if (!isFirst) given_.report("waiting for another process that calibrates this kind of card");
    if (!isFirst && !lock.take(deadline_)) runOutOfTime("while another process calibrates");
    if (given_.startsOver && isFirst) {
      folder_.remove();
      fs::remove(tablePath_);
    }
    if (const auto stored = loadCalibration(given_.device, [](const auto&) {})) {
      return *stored;
    }

    folder_.open(nameOfBuild());
    Table table{.device = given_.device,
                .toolkit = toolkitOfBuild(),
                .commands = {"switchblas calibrate"},
                .build = nameOfBuild()};
    Timed timed = Timed::untilKernelFailed;
    while (timed == Timed::untilKernelFailed) {
      table.dropped = checkKernels();
      Table rows = fs::exists(folder_.rows()) ? *loadTable(folder_.rows()) : table;
      rows.dropped = table.dropped;
      saveTable(rows, folder_.rows());
      timed = timeMoreShapes();
    }
    tuner::fitTable(table, timingsAfter(timed), given_.specs);
    saveTable(table, tablePath_);
    folder_.remove();
    return table;
  }

 private:
  Clock::time_point within(double seconds) const { return std::min(inSeconds(seconds), deadline_); }

  // Setting up has no limit of its own, since the driver may have to compile every kernel.
  bool getsReady(ChildProcess& worker) const {
    if (listenTo(worker, deadline_).word == kReady) return true;
    if (!worker.hasEnded()) return false;
    throw std::runtime_error("a worker process ended before it had set up the GPU");
  }

  // Returns those that are dropped.
  std::vector<std::string> checkKernels() {
    std::vector<std::string> legal;
    std::vector<std::string> dropped;
    for (const KernelSpec& spec : given_.specs) {
      if (!checker::runsOn(spec, given_.device)) continue;
      // Other kernels serve the calls of one that cannot be checked.
      (checker::isChecked(spec) ? legal : dropped).push_back(spec.name);
    }
    for (verdicts_ = folder_.verdicts();;) {
      std::vector<std::string> batch = legal;
      std::erase_if(batch, [&](const std::string& name) { return verdicts_.contains(name); });
      if (batch.empty()) break;
      if (Clock::now() >= deadline_) {
        runOutOfTime(fmt::format("with {} of {} kernels checked", verdicts_.size(), legal.size()));
      }
      batch.resize(std::min(batch.size(), kKernelsPerChild));
      checkBatch(batch, legal.size());
    }
    const size_t unchecked = dropped.size();
    std::ranges::copy_if(legal, std::back_inserter(dropped),
                         [&](const std::string& name) { return !verdicts_.at(name).empty(); });
    if (dropped.size() - unchecked < legal.size()) return dropped;
    folder_.remove();
    throw std::runtime_error("no kernel of this build works on " + given_.device.name);
  }

  void checkBatch(const std::vector<std::string>& names, size_t total) {
    ChildProcess worker([&] { given_.checkKernels(names); });
    if (!getsReady(worker)) return;
    for (const std::string& name : names) {
      const Message message = listenTo(worker, within(given_.limits.secondsPerKernel));
      if (message.word.empty() && Clock::now() >= deadline_) return;
      std::string fault;
      if (message.word == kFail) {
        fault = message.rest;
      } else if (message.word != kPass) {
        fault = worker.hasEnded() ? "crashes" : "hangs";
      }
      record(name, fault);
      given_.progress(verdicts_.size(), total, "kernels checked");
      if (!fault.empty()) return;
    }
  }

  void record(const std::string& kernel, const std::string& fault) {
    folder_.add(kernel, fault);
    verdicts_[kernel] = fault;
    if (!fault.empty()) given_.report(fmt::format("dropping {}, which {}", kernel, fault));
  }

  Timed timeMoreShapes() {
    const double seconds = std::chrono::duration<double>(deadline_ - Clock::now()).count() -
                           given_.limits.secondsToFit;
    if (seconds <= 0) return Timed::untilTimeWasUp;
    ChildProcess worker([&] { given_.timeSample(seconds); });
    if (!getsReady(worker)) return Timed::untilTimeWasUp;
    for (size_t done = 0, left = 0;;) {
      const Message message = listenTo(worker, within(given_.limits.secondsPerShape));
      if (message.word == kDone) return message.rest == "0" ? Timed::all : Timed::untilTimeWasUp;
      if (message.word == kFail) {
        const size_t space = message.rest.find(' ');
        record(message.rest.substr(0, space), message.rest.substr(space + 1));
        return Timed::untilKernelFailed;
      }
      if (message.word == kTimed) {
        left = std::stoul(message.rest);
        ++done;
        given_.progress(done, done + left, "shapes timed");
        continue;
      }
      if (Clock::now() >= deadline_) return Timed::untilTimeWasUp;
      // Many kernels share each race, so none can be blamed, and none can be trusted.
      throw std::runtime_error(
          fmt::format("the GPU {} while kernels were timed, so no table is stored",
                      worker.hasEnded() ? "failed" : "hung"));
    }
  }

  std::vector<tuner::ShapeTimings> timingsAfter(Timed timed) const {
    const bool isWhole = timed == Timed::all;
    std::vector<tuner::ShapeTimings> shapes;
    if (fs::exists(folder_.timings())) {
      shapes = tuner::readTimings(std::array{folder_.timings().string()}, given_.specs).shapes;
    }
    if (shapes.empty() && isWhole) throw std::runtime_error("no shape could be timed");
    // With fewer there would be no forecast of cuBLAS's time.
    const auto raced = static_cast<size_t>(std::ranges::count_if(
        shapes, [](const auto& measured) { return measured.cublasMicroseconds > 0; }));
    if (!isWhole && (raced < tuner::kFewestShapesToRank || Clock::now() >= deadline_)) {
      runOutOfTime(fmt::format("with {} shapes timed", raced));
    }
    for (tuner::ShapeTimings& measured : shapes) measured.device = given_.device;
    return shapes;
  }

  const Calibration& given_;
  const fs::path tablePath_;
  const WorkFolder folder_;
  const Clock::time_point deadline_;
  Verdicts verdicts_;
};

}  // namespace

Table run(const Calibration& calibration) { return Calibrator(calibration).run(); }

}  // namespace switchblas::calibrate
