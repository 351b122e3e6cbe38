#include "runtime/logging/process_summary.hpp"

#include <unistd.h>

#include <atomic>
#include <cstdlib>
#include <mutex>

#include "core/per_thread.hpp"
#include "runtime/device.hpp"
#include "runtime/immortal.hpp"
#include "runtime/logging/log.hpp"
#include "runtime/logging/run_folder.hpp"
#include "runtime/logging/summary.hpp"
#include "runtime/logging/tally_keeper.hpp"
#include "runtime/switchboard.hpp"

namespace switchblas {
namespace {

constinit std::atomic<bool> summaryWasStarted = false;

struct ProcessSummary {
  std::mutex mutex;
  std::unique_ptr<TallyFile> file;
  std::unique_ptr<Tallies> withoutFile;
  std::optional<TallyKeeper> keeper;  // from the first call on
  pid_t printer = 0;                  // the process that prints it at exit, if any
};

void printOwnSummary() {
  ProcessSummary& summary = immortalUntilFork<ProcessSummary>();
  if (getpid() != summary.printer) return;
  const std::lock_guard lock(summary.mutex);
  if (summary.file != nullptr && !summary.file->takeForPrinting()) return;
  for (const std::string& line : summaryLines(summary.keeper->tallies())) logLine(line);
}

// Not by thisThread(), which may drop the settings that the call being counted still refers to.
ScratchForecast forecastForThisThread(const Problem& problem) {
  const std::shared_ptr<const Switchboard>& board = perThread<ThreadState>().board;
  const DeviceInfo* const device = currentDevice();
  if (board == nullptr || device == nullptr) return {};
  return forecastScratch(problem, board->selectorFor(*device));
}

void beginCounting(ProcessSummary& summary, bool isPrinted) {
  if (isPrinted) summary.file = TallyFile::create();
  if (summary.file == nullptr) summary.withoutFile = std::make_unique<Tallies>();
  summary.keeper.emplace(summary.file != nullptr ? summary.file->tallies() : *summary.withoutFile,
                         forecastForThisThread);
  if (!isPrinted) return;
  // A forked child inherits the handler, but prints only under the launcher.
  static const pid_t firstToCount = (std::atexit(printOwnSummary), getpid());
  if (getpid() == firstToCount || hasLauncher()) summary.printer = getpid();
}

bool isCounting(bool isPrinted) {
  return isPrinted || summaryWasStarted.load(std::memory_order_relaxed);
}

}  // namespace

void startSummary() { summaryWasStarted = true; }

void addToSummary(const Outcome& outcome, bool isPrinted) {
  if (!isCounting(isPrinted)) return;
  ProcessSummary& summary = immortalUntilFork<ProcessSummary>();
  const std::lock_guard lock(summary.mutex);
  if (!summary.keeper) beginCounting(summary, isPrinted);
  summary.keeper->add(outcome);
}

std::optional<Tallies> summarySoFar(bool isPrinted) {
  if (!isCounting(isPrinted)) return std::nullopt;
  ProcessSummary& summary = immortalUntilFork<ProcessSummary>();
  const std::lock_guard lock(summary.mutex);
  return summary.keeper ? summary.keeper->tallies() : Tallies{};
}

}  // namespace switchblas
