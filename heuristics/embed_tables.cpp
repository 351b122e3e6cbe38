// A build step: `embed_tables OUTPUT TABLE...` writes the C++ that defines shippedTables(). So a
// program's first GEMM parses no JSON, and a malformed shipped table fails the build.
#include <fmt/format.h>

#include <fstream>

#include "heuristics/table.hpp"

namespace switchblas {
namespace {

// Nine digits give any float back exactly.
std::string literalOf(float value) { return fmt::format("{:.8e}F", value); }

std::string literalOf(const std::string& text) { return fmt::format("{:?}", text); }

std::string literalOf(const TableRow& row) {
  const Plan& plan = row.plan;
  return fmt::format(
      "{{std::bit_cast<Problem>(Words{{{}U}}),{{{},{},Reduction{{{}}},{},MethodId{{{}}}}},{},{}}}",
      fmt::join(row.problem.words(), "U,"), plan.kernel, plan.splitK,
      static_cast<int>(plan.reduction), plan.band, static_cast<int>(plan.method),
      literalOf(row.microseconds), literalOf(row.cublasMicroseconds));
}

std::string literalOf(const ModelConstants::value_type& scope) {
  std::string factors;
  for (const float factor : scope.second.values) factors += literalOf(factor) + ",";
  return "{" + literalOf(scope.first) + ",{{" + factors + "}}}";
}

// Fills a member of the table from a constant array, which compiles far faster than a braced list.
template <class Items>
std::string memberOf(const char* member, const char* type, const Items& items) {
  if (items.empty()) return "";
  std::string list;
  for (const auto& item : items) list += literalOf(item) + ",\n";
  return fmt::format(
      "static constexpr {1} {0}[] = {{\n{2}}};\n"
      "table.{0} = decltype(table.{0})(std::begin({0}), std::end({0}));\n",
      member, type, list);
}

std::string sourceOf(const Table& table) {
  const DeviceInfo& device = table.device;
  return fmt::format(
             "{{\nTable& table = list->emplace_back();\n"
             "table.device = {{{},-1,{},{},{},{},{:.17e}}};\ntable.toolkit = {};\n",
             literalOf(device.name), device.sm, device.smCount, device.sharedBytesPerSm,
             device.l2Bytes, device.memoryBytesPerSecond, literalOf(table.toolkit)) +
         memberOf("commands", "const char*", table.commands) +
         memberOf("constants", "std::pair<const char*, Factors>", table.constants) +
         memberOf("ranker", "float", table.ranker) +
         memberOf("forecaster", "float", table.forecaster) +
         memberOf("kernels", "const char*", table.kernels) +
         memberOf("rows", "TableRow", table.rows) + "}\n";
}

std::string sourceFor(std::span<char*> paths) {
  std::string source =
      "// Generated from tuning_tables/ by heuristics/embed_tables.cpp.\n"
      "#include \"heuristics/table.hpp\"\n"
      "using Words = decltype(switchblas::Problem{}.words());\n"
      "std::span<const switchblas::Table> switchblas::shippedTables() {\n"
      "// Never destroyed, because a program may multiply from its own exit handlers.\n"
      "static const auto* const all = [] {\n"
      "auto* list = new std::vector<Table>;\n";
  for (const char* path : paths) source += sourceOf(*loadTable(path));
  return source + "return list;\n}();\nreturn *all;\n}\n";
}

}  // namespace
}  // namespace switchblas

int main(int argc, char** argv) try {
  if (argc < 2) throw std::runtime_error("usage: embed_tables OUTPUT TABLE...");
  const std::string source = switchblas::sourceFor({argv + 2, argv + argc});
  if (!(std::ofstream(argv[1]) << source << std::flush)) {
    throw std::runtime_error(std::string(argv[1]) + ": cannot be written");
  }
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "{}\n", error.what());
  return 1;
}
