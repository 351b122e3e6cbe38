#include "tools/harness/shape_cells.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/integer_math.hpp"
#include "core/names.hpp"
#include "core/operands.hpp"
#include "core/problem_fields.hpp"
#include "tools/harness/text.hpp"
#include "tools/harness/type_names.hpp"

namespace switchblas::harness {
namespace {

// A column of types or layouts may be left out, but not a cell of it.
void readField(const ShapeCells& cells, const ProblemField& field, Problem& problem) {
  const std::string_view cell = cellOf(cells, field.name);
  const bool isWord = field.kind == ProblemField::Kind::word;
  const bool mustBeGiven = field.isRequired && (!isWord || cells.contains(field.name));
  if (cell.empty() && !mustBeGiven) return;
  const std::optional<int64_t> value = isWord ? field.valueOfWord(cell) : parseWholeNumber(cell);
  if (!value || !field.accepts(*value)) {
    const char* const shortForms = field.name == "type"
                                       ? "; or c32, c64, fp8_blk, fp8_vec or fp8_out"
                                   : field.name == "operation" ? "; or herk"
                                                               : "";
    reject(cells, field.name, field.expected() + shortForms);
  }
  field.set(problem, *value);
}

void checkTypes(const ShapeCells& cells, const Problem& problem) {
  const DataType usual = usualProblemLike(problem).output;
  const DataType wide = problem.input == DataType::f64 ? DataType::f64 : DataType::f32;
  const DataType other = isFp8(problem.input) ? DataType::f16 : wide;
  if (problem.output != usual && problem.output != wide && problem.output != other) {
    const std::string names(isFp8(problem.input) ? "bf16, f16" : nameOf(usual));
    reject(cells, "output", usual == wide ? names : names + " or f32");
  }
  const Precision precision = problem.precision;
  if (isFp8(problem.input)) {
    if (precision != Precision::standard && precision != Precision::fastSums) {
      reject(cells, "precision", "standard or fast_sums for FP8");
    }
    if (problem.layout != Layout::tn) reject(cells, "layout", "TN for FP8");
  } else if (precision == Precision::fastSums ||
             (precision == Precision::tf32 && problem.input != DataType::f32)) {
    reject(cells, "precision", "standard, native or, for f32, tf32; fast_sums is for FP8");
  }
}

Problem parseProblem(const ShapeCells& cells) {
  const auto isAlignment = [](const ProblemField& field) {
    return field.kind == ProblemField::Kind::alignment;
  };
  Problem problem;
  for (const ProblemField& field : problemFields()) {
    if (!isAlignment(field)) readField(cells, field, problem);
  }
  if (isFp8(problem.input) && !cells.contains("layout")) problem.layout = Layout::tn;
  checkTypes(cells, problem);
  if (const std::string_view why = whyFieldsClash(problem); !why.empty()) {
    throw std::runtime_error(std::string(why));
  }
  // Matrices are tight unless a cell says otherwise, and pointer arrays hide their alignment.
  setTightAlignments(problem);
  if (problem.pointerArrays && problem.form != Form::grouped) return problem;
  for (ProblemField field : problemFields()) {
    if (!isAlignment(field)) continue;
    field.least = sizeOf(field.name == "align_c" ? problem.output : problem.input);
    readField(cells, field, problem);
  }
  return problem;
}

bool holds(const ShapeCells& cells, std::string_view column, std::string_view word) {
  return equalIgnoringCase(cellOf(cells, column), word);
}

bool isRankUpdate(const ShapeCells& cells) {
  return holds(cells, "operation", "syrk") || holds(cells, "operation", "herk");
}

void fillInImpliedCells(ShapeCells& cells) {
  const auto unlessGiven = [&cells](const char* column, std::string_view value) {
    if (cellOf(cells, column).empty()) cells[column] = std::string(value);
  };
  if (holds(cells, "operation", "trsm")) {
    unlessGiven("side", "left");
    unlessGiven("k", cellOf(cells, holds(cells, "side", "right") ? "n" : "m"));
  } else if (isRankUpdate(cells) || holds(cells, "operation", "gram") ||
             holds(cells, "operation", "lower_tiles")) {
    unlessGiven("m", cellOf(cells, "n"));
    unlessGiven("n", cellOf(cells, "m"));
    Problem typed;
    setShapeType(typed, ownTypeName(cellOf(cells, "type")));
    if (!isFp8(typed.input)) unlessGiven("layout", "NT");
  }
  if (holds(cells, "operation", "trsm") || isRankUpdate(cells)) unlessGiven("triangle", "lower");
}

// These four spell a short form out in the cells of the fields.
void spellOutComplex(ShapeCells& cells) {
  const bool isDouble = equalIgnoringCase(cellOf(cells, "type"), "c64");
  if (!isDouble && !equalIgnoringCase(cellOf(cells, "type"), "c32")) return;
  cells["type"] = isDouble ? "f64" : "f32";
  cells["form"] = "complex";
  if (cellOf(cells, "layout").size() != 2) return;
  const auto takeConjugation = [](char& letter) {
    const bool conjugates = letter == 'C' || letter == 'c';
    if (conjugates) letter = 'T';
    return conjugates;
  };
  const bool ofA = takeConjugation(cells["layout"][0]);
  const bool ofB = takeConjugation(cells["layout"][1]);
  if (ofA || ofB) cells["conjugated"] = !ofB ? "a" : ofA ? "both" : "b";
}

void spellOutHerk(ShapeCells& cells) {
  if (!holds(cells, "operation", "herk")) return;
  if (!holds(cells, "form", "complex")) reject(cells, "type", "c32 or c64 for herk");
  const bool turnsA = holds(cells, "layout", "TN");
  if (!turnsA && !holds(cells, "layout", "NT")) reject(cells, "layout", "NC or CN for herk");
  cells["operation"] = "syrk";
  cells["conjugated"] = turnsA ? "a" : "b";
}

void spellOutFp8Mode(ShapeCells& cells) {
  constexpr std::array<std::array<const char*, 3>, 3> kForms{
      {{"fp8_blk", "scaling", "squares_of_a"},
       {"fp8_vec", "scaling", "blocks"},
       {"fp8_out", "fp8_output", "e4m3"}}};
  for (const auto& [type, field, word] : kForms) {
    if (!equalIgnoringCase(cellOf(cells, "type"), type)) continue;
    numberOf(cells, "batch", 1, 1, 1);
    numberOf(cells, "pointer_arrays", 0, 0, 0);
    cells["type"] = "fp8";
    cells[field] = word;
  }
}

// Leaves the largest n, for which the matrices are tight.
std::optional<Spread> spellOutGroups(ShapeCells& cells) {
  const std::string_view range = cellOf(cells, "n");
  const size_t dots = range.find("..");
  if (dots == std::string_view::npos) return std::nullopt;
  const int64_t least = parseWholeNumber(range.substr(0, dots)).value_or(0);
  const int64_t most = parseWholeNumber(range.substr(dots + 2)).value_or(0);
  if (least < 1 || most < least) reject(cells, "n", "a range such as 1..512");
  if (Problem real; cells.contains("type") &&
                    (!setShapeType(real, cellOf(cells, "type")) || sizeOf(real.input) < 2)) {
    reject(cells, "type", "f32, tf32, f16, bf16 or f64 for groups");
  }
  cells["n"] = fmt::to_string(most);
  cells["pointer_arrays"] = "1";
  cells["form"] = "grouped";
  return Spread{least, most};
}

// A row-major product is the column-major product of the transposes, with B first.
void swapOperands(ShapeCells& cells) {
  std::swap(cells["m"], cells["n"]);
  std::swap(cells["align_a"], cells["align_b"]);
  if (cells.contains("layout")) std::ranges::reverse(cells["layout"]);
  constexpr std::array<std::array<const char*, 3>, 5> kMirrored{
      {{"type", "e4m3_e5m2", "e5m2_e4m3"},
       {"conjugated", "a", "b"},
       {"scaling", "squares_of_a", "squares_of_b"},
       {"triangle", "lower", "upper"},
       {"side", "left", "right"}}};
  // Other operations may spell out the first value of these two, which then means nothing.
  const bool isTrsm = holds(cells, "operation", "trsm");
  if (!isTrsm && holds(cells, "side", "left")) cells["side"].clear();
  if (!isTrsm && !isRankUpdate(cells) && holds(cells, "triangle", "lower")) {
    cells["triangle"].clear();
  }
  for (const auto& [column, one, other] : kMirrored) {
    if (equalIgnoringCase(cellOf(cells, column), one)) {
      cells[column] = other;
    } else if (equalIgnoringCase(cellOf(cells, column), other)) {
      cells[column] = one;
    }
  }
}

Shape parseColumnMajor(ShapeCells cells) {
  for (const char* column : {"type", "output"}) {
    if (cells.contains(column)) cells[column] = ownTypeName(cells[column]);
  }
  const std::optional<Spread> spread = spellOutGroups(cells);
  spellOutComplex(cells);
  spellOutHerk(cells);
  spellOutFp8Mode(cells);
  Problem problem = parseProblem(cells);
  if (problem.form == Form::grouped) numberOf(cells, "batch", 1, kMaxGroups, 1);
  if (spread) problem.n = ceilDiv(spread->least + spread->most, 2);
  return {printable(cellOf(cells, "suite")), problem, spread.value_or(widestSpreadOf(problem))};
}

}  // namespace

Shape parseShape(ShapeCells cells, Order order) {
  fillInImpliedCells(cells);
  if (order == Order::columnMajor) return parseColumnMajor(std::move(cells));
  swapOperands(cells);
  try {
    return parseColumnMajor(std::move(cells));
  } catch (const std::runtime_error& error) {
    throw std::runtime_error(
        fmt::format("{} (after --row-major has swapped m with n, and A with B)", error.what()));
  }
}

}  // namespace switchblas::harness
