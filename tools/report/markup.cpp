#include "tools/report/markup.hpp"

#include <algorithm>
#include <array>

#include "tools/harness/text.hpp"

namespace switchblas::report {

std::string escaped(std::string_view text) {
  using Replacement = std::pair<std::string_view, std::string_view>;
  // The last two are valid UTF-8, but XML forbids them.
  static constexpr std::array<Replacement, 7> kReplacements{{{"&", "&amp;"},
                                                             {"<", "&lt;"},
                                                             {">", "&gt;"},
                                                             {"\"", "&quot;"},
                                                             {"'", "&#39;"},
                                                             {"\uFFFE", "?"},
                                                             {"\uFFFF", "?"}}};
  const std::string clean = harness::printable(text);
  std::string result;
  for (std::string_view rest = clean; !rest.empty();) {
    Replacement next{rest.substr(0, 1), rest.substr(0, 1)};
    for (const Replacement& replacement : kReplacements) {
      if (rest.starts_with(replacement.first)) next = replacement;
    }
    result += next.second;
    rest.remove_prefix(next.first.size());
  }
  return result;
}

std::string nameOfSuite(const std::string& suite) { return suite.empty() ? "(no suite)" : suite; }

std::string nameOfDevice(const Run& run) {
  return run.device.empty() ? "an unnamed GPU" : run.device;
}

std::string counted(size_t count, std::string_view noun) {
  return fmt::format("{} {}{}", count, noun, count == 1 ? "" : "s");
}

std::string times(double speedup) {
  if (speedup == 0) return "–";
  return fmt::format("{:.2f}×", speedup < 1 ? std::min(speedup, 0.99) : speedup);
}

std::string problemOf(const Row& row) {
  const bool isUsual =
      row.precision.empty() || row.precision == "standard" || row.precision == row.type;
  return row.type + (isUsual ? " " : " " + row.precision + " ") + shapeOf(row);
}

std::string describe(const Row& row) {
  return fmt::format("{}: {}, {}", problemOf(row),
                     row.fault.empty() ? times(row.speedup()) : row.fault, planOf(row));
}

std::string_view verdictOf(const Row& row) {
  return row.wins() ? "win" : row.loses() ? "loss" : "fail";
}

std::string_view verdictOf(const Score& score) {
  return score.faults > 0 ? "fail" : score.speedup < 1 ? "loss" : "win";
}

}  // namespace switchblas::report
