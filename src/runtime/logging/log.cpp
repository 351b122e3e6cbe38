#include "runtime/logging/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/basic_file_sink.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <mutex>
#include <set>

#include "runtime/immortal.hpp"
#include "runtime/logging/rank.hpp"

namespace switchblas {
namespace {

constexpr size_t kMaxWarnings = 256;

spdlog::logger loggerFor(spdlog::sink_ptr sink) {
  const std::string rank = rankOfProcess();
  spdlog::logger logger(rank.empty() ? "switchblas" : "switchblas rank " + rank, std::move(sink));
  logger.set_pattern("[%n] %v");
  logger.flush_on(spdlog::level::info);
  return logger;
}

struct Log {
  std::mutex mutex;
  spdlog::logger warnings = loggerFor(std::make_shared<spdlog::sinks::stderr_sink_st>());
  spdlog::logger lines = warnings;
  std::set<std::string> warned;
};

}  // namespace

void warn(const std::string& message) {
  Log& log = immortal<Log>();
  const std::lock_guard lock(log.mutex);
  if (log.warned.size() < kMaxWarnings && log.warned.insert(message).second) {
    log.warnings.log(spdlog::level::warn, spdlog::string_view_t("warning: " + message));
  }
}

void logToFile(const std::filesystem::path& path) {
  Log& log = immortal<Log>();
  const std::lock_guard lock(log.mutex);
  log.lines = loggerFor(std::make_shared<spdlog::sinks::basic_file_sink_st>(path.string()));
}

void logLine(const std::string& line) {
  Log& log = immortal<Log>();
  const std::lock_guard lock(log.mutex);
  log.lines.log(spdlog::level::info, spdlog::string_view_t(line));
}

}  // namespace switchblas
