#include "tools/harness/shape_cells.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <regex>

#include "core/names.hpp"
#include "core/operands.hpp"
#include "tools/harness/text.hpp"

namespace switchblas::harness {
namespace {

constexpr size_t kMaxQuotedBytes = 40;

std::string_view cellOf(const ShapeCells& cells, std::string_view column) {
  const auto found = cells.find(column);
  return found == cells.end() ? std::string_view() : found->second;
}

[[noreturn]] void reject(const ShapeCells& cells, std::string_view column,
                         const std::string& expected) {
  const std::string_view cell = cellOf(cells, column);
  const std::string shown =
      printable(cell.substr(0, kMaxQuotedBytes)) + (cell.size() > kMaxQuotedBytes ? "..." : "");
  throw std::runtime_error(std::string(column) + " is " +
                           (cell.empty() ? "missing" : "'" + shown + "'") + "; expected " +
                           expected);
}

// The digits of a number as spreadsheets write it: 4096.0, 1,048,576 or 4.096E+03. Empty for 4.000,
// which could be either of two numbers, and for 1.05E+06, which has lost digits.
std::string digitsOf(const std::string& cell) {
  static const std::regex kGrouped(R"(([1-9]\d{0,2}([, '_]\d{3})+|\d+)([.,]00?)?)");
  static const std::regex kScientific(R"((\d)[.,](\d+)[eE]\+?(\d\d?))");
  std::smatch match;
  if (std::regex_match(cell, match, kGrouped)) {
    std::string digits = match.str(1);
    std::erase_if(digits, [](char c) { return c < '0' || c > '9'; });
    return digits;
  }
  if (!std::regex_match(cell, match, kScientific)) return {};
  const std::string digits = match.str(1) + match.str(2);
  const size_t length = std::stoul(match.str(3)) + 1;
  const bool isExact =
      length <= digits.size() && digits.find_first_not_of('0', length) == std::string::npos;
  return isExact ? digits.substr(0, length) : "";
}

int64_t numberOf(const ShapeCells& cells, std::string_view column, int64_t least, int64_t most,
                 std::optional<int64_t> ifEmpty = std::nullopt) {
  const std::string_view cell = cellOf(cells, column);
  const std::optional<int64_t> value = cell.empty() ? ifEmpty : parseWholeNumber(cell);
  if (value && *value >= least && *value <= most) return *value;
  reject(cells, column, fmt::format("a whole number from {} to {}", least, most));
}

void readTypes(const ShapeCells& cells, Problem& problem) {
  if (cells.contains("type") && !setShapeType(problem, cellOf(cells, "type"))) {
    reject(cells, "type",
           "f32, tf32, f16, bf16, f64, c32, c64, i8, fp8, e4m3_e5m2, e5m2_e4m3, fp8_blk, fp8_vec "
           "or fp8_out");
  }
  if (const std::string_view name = cellOf(cells, "output"); !name.empty()) {
    const DataType wide = problem.input == DataType::f64 ? DataType::f64 : DataType::f32;
    const std::optional<DataType> output = parseDataType(name);
    const DataType other = isFp8(problem.input) ? DataType::f16 : wide;
    if (!output || (*output != problem.output && *output != wide && *output != other)) {
      const std::string usual(isFp8(problem.input) ? "bf16, f16" : nameOf(problem.output));
      reject(cells, "output", problem.output == wide ? usual : usual + " or f32");
    }
    problem.output = *output;
  }
  if (const std::string_view name = cellOf(cells, "precision"); !name.empty()) {
    const std::optional<Precision> precision = parsePrecision(name);
    if (isFp8(problem.input) && precision != Precision::standard &&
        precision != Precision::fastSums) {
      reject(cells, "precision", "standard or fast_sums for FP8");
    }
    if (!precision || (*precision == Precision::tf32 && problem.input != DataType::f32) ||
        (*precision == Precision::fastSums && !isFp8(problem.input))) {
      reject(cells, "precision", "standard, native or, for f32, tf32; fast_sums is for FP8");
    }
    problem.precision = *precision;
  }
}

void readAlignment(const ShapeCells& cells, std::string_view column, DataType type,
                   uint8_t& alignment) {
  alignment =
      static_cast<uint8_t>(numberOf(cells, column, sizeOf(type), kFullAlignment, alignment));
  if (!std::has_single_bit(alignment)) reject(cells, column, "a power of two");
}

// All three leave the cells of the real problem that gives the sizes.
void takeComplex(ShapeCells& cells, Variant& variant) {
  const bool isDouble = equalIgnoringCase(cellOf(cells, "type"), "c64");
  variant.isComplex = isDouble || equalIgnoringCase(cellOf(cells, "type"), "c32");
  if (!variant.isComplex) return;
  cells["type"] = isDouble ? "f64" : "f32";
  if (cellOf(cells, "layout").size() != 2) return;
  const auto takeConjugation = [](char& letter) {
    const bool conjugates = letter == 'C' || letter == 'c';
    if (conjugates) letter = 'T';
    return conjugates;
  };
  variant.conjugatesA = takeConjugation(cells["layout"][0]);
  variant.conjugatesB = takeConjugation(cells["layout"][1]);
}

void takeFp8Variant(ShapeCells& cells, Variant& variant) {
  for (const Fp8Variant each : {Fp8Variant::squaresOfA, Fp8Variant::vectors, Fp8Variant::output}) {
    if (!equalIgnoringCase(cellOf(cells, "type"), kFp8VariantTypes.at(static_cast<size_t>(each)))) {
      continue;
    }
    numberOf(cells, "batch", 1, 1, 1);
    numberOf(cells, "pointer_arrays", 0, 0, 0);
    variant.fp8 = each;
    cells["type"] = "fp8";
  }
}

void takeGroups(ShapeCells& cells, Variant& variant) {
  const std::string_view range = cellOf(cells, "n");
  const size_t dots = range.find("..");
  if (dots == std::string_view::npos) return;
  const int64_t least = parseWholeNumber(range.substr(0, dots)).value_or(0);
  const int64_t most = parseWholeNumber(range.substr(dots + 2)).value_or(0);
  if (least < 1 || most < least) reject(cells, "n", "a range such as 1..512");
  if (Problem real; cells.contains("type") &&
                    (!setShapeType(real, cellOf(cells, "type")) || sizeOf(real.input) < 2)) {
    reject(cells, "type", "f32, tf32, f16, bf16 or f64 for groups");
  }
  numberOf(cells, "batch", 1, kMaxGroups, 1);
  variant.leastN = least;
  cells["n"] = fmt::to_string(most);
  cells["pointer_arrays"] = "1";
}

}  // namespace

std::optional<int64_t> parseWholeNumber(std::string_view cell) {
  if (cell.size() > kMaxQuotedBytes) return std::nullopt;
  std::string digits(cell);
  if (cell.find_first_not_of("0123456789") != std::string_view::npos) digits = digitsOf(digits);
  int64_t value = 0;
  const auto result = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  return result.ec == std::errc() ? std::optional(value) : std::nullopt;
}

Problem parseProblem(const ShapeCells& cells) {
  Problem problem{
      .m = numberOf(cells, "m", 1, kMaxShapeSize),
      .n = numberOf(cells, "n", 1, kMaxShapeSize),
      .k = numberOf(cells, "k", 1, kMaxShapeSize),
      .batch = numberOf(cells, "batch", 1, kMaxShapeSize, 1),
      .scratchLimit = numberOf(cells, "scratch_limit", 0, INT64_MAX, kDefaultScratchLimit),
      .pointerArrays = numberOf(cells, "pointer_arrays", 0, 1, 0) == 1};
  readTypes(cells, problem);
  if (isFp8(problem.input)) problem.layout = Layout::tn;
  if (cells.contains("layout")) {
    const std::optional<Layout> layout = parseLayout(cellOf(cells, "layout"));
    if (!layout) reject(cells, "layout", "NN, NT, TN or TT");
    if (isFp8(problem.input) && layout != Layout::tn) reject(cells, "layout", "TN for FP8");
    problem.layout = *layout;
  }
  setTightAlignments(problem);
  if (!problem.pointerArrays) {
    readAlignment(cells, "align_a", problem.input, problem.alignA);
    readAlignment(cells, "align_b", problem.input, problem.alignB);
    readAlignment(cells, "align_c", problem.output, problem.alignC);
  }
  return problem;
}

Shape parseShape(ShapeCells cells) {
  Variant variant;
  takeGroups(cells, variant);
  takeComplex(cells, variant);
  takeFp8Variant(cells, variant);
  if (variant.isComplex && numberOf(cells, "pointer_arrays", 0, 1, 0) == 1) {
    reject(cells, "pointer_arrays", "0 for a complex type");
  }
  return {printable(cellOf(cells, "suite")), parseProblem(cells), variant};
}

}  // namespace switchblas::harness
