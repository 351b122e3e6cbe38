#include "runtime/report.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cstdlib>

#include "runtime/immortal.hpp"
#include "runtime/log.hpp"
#include "runtime/summary.hpp"

namespace switchblas {
namespace {

constinit std::array<std::atomic<uint64_t>, kFateCount> callsByFate{};
constinit std::atomic<uint64_t> callsByUserTable = 0;

uint64_t callsThatWere(Fate fate) { return callsByFate[static_cast<size_t>(fate)]; }

// `switchblas run` learns from this file whether any process of the program called us.
void tellLauncher() {
  const char* const path = std::getenv("SWITCHBLAS_RUN_MARKER");
  const int file = path == nullptr ? -1 : open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
  if (file < 0) return;
  [[maybe_unused]] const ssize_t written = write(file, "+", 1);
  close(file);
}

struct SummaryAtExit {
  SummaryAtExit() { std::atexit(print); }

  static void print() {
    const SummaryAtExit& self = immortal<SummaryAtExit>();
    if (getpid() != self.process) return;  // a forked child has only a copy of its parent's counts
    for (const std::string& line : self.summary.lines()) logLine(line);
  }

  const pid_t process = getpid();
  Summary summary;
};

}  // namespace

void report(const char* function, const Outcome& outcome, LogLevel log) {
  auto& count = callsByFate[static_cast<size_t>(outcome.fate)];
  if (count.fetch_add(1, std::memory_order_relaxed) == 0) tellLauncher();
  if (isByUserTable(outcome)) callsByUserTable.fetch_add(1, std::memory_order_relaxed);
  if (log == LogLevel::off) return;
  immortal<SummaryAtExit>().summary.add(outcome);
  if (log == LogLevel::calls) logLine(describeCall(function, outcome));
}

Statistics statistics() {
  return {.served = callsThatWere(Fate::served),
          .forwarded = callsThatWere(Fate::forwarded),
          .refused = callsThatWere(Fate::refused),
          .byUserTable = callsByUserTable};
}

}  // namespace switchblas
