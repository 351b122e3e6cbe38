#include "runtime/logging/report.hpp"

#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdlib>

#include "runtime/logging/census.hpp"
#include "runtime/logging/log.hpp"
#include "runtime/logging/process_summary.hpp"
#include "runtime/logging/run_folder.hpp"
#include "runtime/logging/summary.hpp"

namespace switchblas {
namespace {

constinit std::array<std::atomic<uint64_t>, kFateCount> callsByFate{};
constinit std::array<std::atomic<uint64_t>, kVerdictCount> callsByVerdict{};
constinit std::atomic<uint64_t> callsByUserTable = 0;

uint64_t callsThatWere(Fate fate) { return callsByFate[static_cast<size_t>(fate)]; }
uint64_t callsThatWere(Verdict verdict) { return callsByVerdict[static_cast<size_t>(verdict)]; }

void printVerdicts() {
  const Statistics counts = statistics();
  logLine("VERIFY: " + std::to_string(counts.agreed) + " calls agreed with cuBLAS, " +
          std::to_string(counts.differed) + " differed, " + std::to_string(counts.unchecked) +
          " unchecked");
}

void printVerdictsAtExit() {
  static const pid_t process = [] {
    // A forked child has only a copy of its parent's counts.
    std::atexit([] {
      if (getpid() == process) printVerdicts();
    });
    return getpid();
  }();
}

}  // namespace

void report(const char* function, const Outcome& outcome, const Settings& settings) {
  auto& count = callsByFate[static_cast<size_t>(outcome.fate)];
  if (count.fetch_add(1, std::memory_order_relaxed) == 0) tellLauncherOfCall();
  if (isByUserTable(outcome)) callsByUserTable.fetch_add(1, std::memory_order_relaxed);
  if (settings.verifies) {
    ++callsByVerdict[static_cast<size_t>(outcome.verdict)];
    printVerdictsAtExit();
  }
  if (settings.batchInvariant && outcome.fate == Fate::forwarded && !isBeyondGemm(outcome)) {
    warn(std::string(function) +
         " goes to cuBLAS, which is not batch-invariant: " + outcome.reason);
  }
  addToSummary(outcome, printsSummary(settings));
  if (!settings.censusFolder.empty()) addToCensus(outcome, settings.censusFolder);
  if (settings.log == LogLevel::calls) logLine(describeCall(function, outcome));
}

Statistics statistics() {
  return {.served = callsThatWere(Fate::served),
          .forwarded = callsThatWere(Fate::forwarded),
          .refused = callsThatWere(Fate::refused),
          .byUserTable = callsByUserTable,
          .agreed = callsThatWere(Verdict::agreed),
          .differed = callsThatWere(Verdict::differed),
          .unchecked = callsThatWere(Verdict::unchecked)};
}

}  // namespace switchblas
