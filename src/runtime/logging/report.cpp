#include "runtime/logging/report.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdlib>

#include "runtime/immortal.hpp"
#include "runtime/logging/log.hpp"
#include "runtime/logging/summary.hpp"

namespace switchblas {
namespace {

constinit std::array<std::atomic<uint64_t>, kFateCount> callsByFate{};
constinit std::array<std::atomic<uint64_t>, kVerdictCount> callsByVerdict{};
constinit std::atomic<uint64_t> callsByUserTable = 0;

uint64_t callsThatWere(Fate fate) { return callsByFate[static_cast<size_t>(fate)]; }
uint64_t callsThatWere(Verdict verdict) { return callsByVerdict[static_cast<size_t>(verdict)]; }

// `switchblas run` learns from this file whether any process of the program called us.
void tellLauncher() {
  const char* const path = std::getenv("SWITCHBLAS_RUN_MARKER");
  const int file = path == nullptr ? -1 : open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
  if (file < 0) return;
  [[maybe_unused]] const ssize_t written = write(file, "+", 1);
  close(file);
}

// From the first call on, `kPrint` is due at exit.
template <void (*kPrint)()>
void printAtExit() {
  static const pid_t process = [] {
    // A forked child has only a copy of its parent's counts.
    std::atexit([] {
      if (getpid() == process) kPrint();
    });
    return getpid();
  }();
}

void printSummary() {
  for (const std::string& line : immortal<Summary>().lines()) logLine(line);
}

void printVerdicts() {
  const Statistics counts = statistics();
  logLine("VERIFY: " + std::to_string(counts.agreed) + " calls agreed with cuBLAS, " +
          std::to_string(counts.differed) + " differed, " + std::to_string(counts.unchecked) +
          " unchecked");
}

}  // namespace

void report(const char* function, const Outcome& outcome, const Settings& settings) {
  auto& count = callsByFate[static_cast<size_t>(outcome.fate)];
  if (count.fetch_add(1, std::memory_order_relaxed) == 0) tellLauncher();
  if (isByUserTable(outcome)) callsByUserTable.fetch_add(1, std::memory_order_relaxed);
  if (settings.verifies) {
    ++callsByVerdict[static_cast<size_t>(outcome.verdict)];
    printAtExit<printVerdicts>();
  }
  if (settings.batchInvariant && outcome.fate == Fate::forwarded) {
    warn(std::string(function) +
         " goes to cuBLAS, which is not batch-invariant: " + outcome.reason);
  }
  if (settings.log == LogLevel::off) return;
  immortal<Summary>().add(outcome);
  printAtExit<printSummary>();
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
