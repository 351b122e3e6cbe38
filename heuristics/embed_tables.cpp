// A build step: `embed_tables OUTPUT TABLE...` writes the C++ that defines shippedTables(). So a
// program's first GEMM parses no JSON, and a malformed shipped table fails the build.
#include <fstream>
#include <iomanip>
#include <iostream>
#include <sstream>

#include "heuristics/table.hpp"

namespace switchblas {
namespace {

void writeRow(std::ostream& out, const TableRow& row) {
  const auto number = [](auto value) { return static_cast<int>(value); };
  const Problem& p = row.problem;
  const Plan& plan = row.plan;
  out << "{{" << p.m << ',' << p.n << ',' << p.k << ',' << p.batch << ',' << p.scratchLimit
      << ",DataType{" << number(p.input) << "},DataType{" << number(p.output) << "},Precision{"
      << number(p.precision) << "},Layout{" << number(p.layout) << "}," << number(p.alignA) << ','
      << number(p.alignB) << ',' << number(p.alignC) << ',' << p.pointerArrays << "},{"
      << plan.kernel << ',' << plan.splitK << ",Reduction{" << number(plan.reduction) << "},"
      << plan.band << "}," << row.microseconds << "F," << row.cublasMicroseconds << "F}";
}

void writeText(std::ostream& out, const std::string& text) { out << std::quoted(text); }

void writeScope(std::ostream& out, const ModelConstants::value_type& scope) {
  out << '{' << std::quoted(scope.first) << ",{{";
  for (const float factor : scope.second.values) out << factor << "F,";
  out << "}}}";
}

// Fills a member of the table from a constant array, which compiles far faster than a braced list.
template <class Items, class Write>
void writeMember(std::ostream& out, const char* member, const char* type, const Items& items,
                 Write write) {
  if (items.empty()) return;
  out << "static constexpr " << type << ' ' << member << "[] = {\n";
  for (const auto& item : items) {
    write(out, item);
    out << ",\n";
  }
  out << "};\ntable." << member << " = decltype(table." << member << ")(std::begin(" << member
      << "), std::end(" << member << "));\n";
}

void writeTable(std::ostream& out, const Table& table) {
  const DeviceInfo& device = table.device;
  out << "{\nTable& table = list->emplace_back();\ntable.device = {" << std::quoted(device.name)
      << ",-1," << device.sm << ',' << device.smCount << ',' << device.sharedBytesPerSm << ','
      << device.l2Bytes << ',' << device.memoryBytesPerSecond
      << "};\ntable.toolkit = " << std::quoted(table.toolkit) << ";\n";
  writeMember(out, "commands", "const char*", table.commands, writeText);
  writeMember(out, "constants", "std::pair<const char*, Factors>", table.constants, writeScope);
  writeMember(out, "ranker", "float", table.ranker,
              [](std::ostream& to, float weight) { to << weight << 'F'; });
  writeMember(out, "kernels", "const char*", table.kernels, writeText);
  writeMember(out, "rows", "TableRow", table.rows, writeRow);
  out << "}\n";
}

std::string sourceFor(std::span<char*> paths) {
  std::ostringstream out;
  out << std::showpoint << std::boolalpha << std::setprecision(9);
  out << "// Generated from tuning_tables/ by heuristics/embed_tables.cpp.\n"
         "#include \"heuristics/table.hpp\"\n"
         "std::span<const switchblas::Table> switchblas::shippedTables() {\n"
         "// Never destroyed, because a program may multiply from its own exit handlers.\n"
         "static const auto* const all = [] {\n"
         "auto* list = new std::vector<Table>;\n";
  for (const char* path : paths) writeTable(out, *loadTable(path));
  out << "return list;\n}();\nreturn *all;\n}\n";
  return out.str();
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
  std::cerr << error.what() << '\n';
  return 1;
}
