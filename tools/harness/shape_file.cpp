#include "tools/harness/shape_file.hpp"

#include <algorithm>
#include <stdexcept>

#include "core/problem_fields.hpp"
#include "tools/harness/text.hpp"

namespace switchblas::harness {
namespace {

constexpr size_t kMaxShapeFileBytes = size_t{64} << 20;
constexpr std::string_view kRecordingMark = "# switchblas recording, format ";

void resolveColumns(std::vector<std::string>& columns) {
  for (std::string& name : columns) {
    if (name == "dtype" || name == "data_type") name = "type";
    if (name == "batch_count" || name == "batch_size") name = "batch";
  }
  const auto count = [&](std::string_view name) { return std::ranges::count(columns, name); };
  const auto checkOnce = [&](std::string_view name) {
    if (count(name) > 1) throw std::runtime_error("two columns are called " + std::string(name));
  };
  checkOnce("suite");
  for (const ProblemField& field : problemFields()) checkOnce(field.name);
  if (count("layout") == 0 && count("transa") + count("transb") > 0) {
    throw std::runtime_error("give transa and transb as one column, layout, such as TN");
  }
}

void checkRecordingFormat(std::string_view line) {
  if (!line.starts_with(kRecordingMark)) return;
  line.remove_prefix(kRecordingMark.size());
  const std::string_view format = line.substr(0, line.find_first_not_of("0123456789"));
  if (format == "1" || format == "2") return;
  throw std::runtime_error("this recording has a newer format than this release reads");
}

}  // namespace

std::vector<Shape> parseShapes(std::string_view text, const std::string& fileName) {
  const CsvFormat format{.keyColumns = {"m", "n", "k"},
                         .ifNoHeader =
                             "no header line that names the columns m, n and k, such as "
                             "suite,type,layout,m,n,k,batch",
                         .onHeader = resolveColumns,
                         .onComment = checkRecordingFormat};
  std::vector<Shape> shapes;
  readCsv(text, fileName, format,
          [&](CsvRow row) { shapes.push_back(parseShape(std::move(row.cells))); });
  if (shapes.empty())
    throw std::runtime_error(printable(fileName) + ": no shapes below the header");
  return shapes;
}

std::vector<Shape> readShapeFile(const std::filesystem::path& path) {
  return parseShapes(readFile(path, kMaxShapeFileBytes), path.string());
}

}  // namespace switchblas::harness
