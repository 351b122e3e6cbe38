#include "tools/cli/shape_choice.hpp"

#include <fmt/format.h>

#include "core/names.hpp"
#include "core/problem_fields.hpp"
#include "tools/harness/shape_file.hpp"
#include "tools/harness/text.hpp"
#include "tools/harness/type_names.hpp"

namespace switchblas::cli {
namespace {

using harness::Shape;

EpilogueKind epilogueFor(const Shape& shape, const std::string& name) {
  const Shape example = shapeOf({.sizes = {"1", "1", "1"}, .epilogue = name});
  Problem problem = shape.problem;
  problem.epilogue = example.problem.epilogue;
  const std::string_view why = whyFieldsClash(problem);
  if (why.empty()) return problem.epilogue;
  throw std::runtime_error(fmt::format("--epilogue does not go with {}: {}", toString(shape), why));
}

std::vector<Shape> shapesOfFile(const ProblemOptions& given, const std::string& suites) {
  if (!given.batch.empty() || !given.output.empty()) {
    throw std::runtime_error("--batch and --output go with M N K, not with a shape file");
  }
  if (!given.triangle.empty() || !given.side.empty() || given.unitDiagonal) {
    throw std::runtime_error(
        "--triangle, --side and --unit-diagonal go with sizes, not with a shape file");
  }
  std::vector<Shape> shapes = readShapes(given.sizes.front(), given.order);
  keepOnly(shapes, given.operation, "operation", harness::operationCellOf);
  keepOnly(shapes, suites, "suite", &Shape::suite);
  keepOnly(shapes, ownTypeNames(given.type), "type", harness::typeCellOf);
  keepOnly(shapes, given.layout, "layout", harness::layoutCellOf);
  if (given.native || given.fastSums) {
    keepOnly(shapes, given.native ? "f32" : "fp8", "type", harness::typeCellOf);
    const Precision precision = given.native ? Precision::native : Precision::fastSums;
    for (Shape& shape : shapes) shape.problem.precision = precision;
  }
  for (Shape& shape : shapes) {
    shape.problem.readsC |= given.readsC && shape.problem.operation != Operation::trsm;
    if (!given.epilogue.empty()) shape.problem.epilogue = epilogueFor(shape, given.epilogue);
  }
  // Several processes may have recorded the same shape.
  std::set<std::tuple<std::string, Problem, harness::Spread>> seen;
  std::erase_if(shapes, [&](const Shape& shape) {
    return !seen.emplace(shape.suite, shape.problem, shape.spread).second;
  });
  return shapes;
}

}  // namespace

std::vector<Shape> readShapes(const std::string& path, harness::Order order) {
  return harness::readShapeFile(path, {order, note});
}

std::vector<Shape> chosenShapes(const ProblemOptions& given, const std::string& suites) {
  const std::vector<std::string>& arguments = given.sizes;
  if (arguments.size() == 1) return shapesOfFile(given, suites);
  const bool impliesSize = !given.operation.empty() && !equalIgnoringCase(given.operation, "gemm");
  if (arguments.size() != 3 && (arguments.size() != 2 || !impliesSize)) {
    throw std::runtime_error("expected a shape file, such as bench/shapes.csv, or M N K");
  }
  if (!suites.empty()) throw std::runtime_error("--suite goes with a shape file");
  return {shapeOf(given)};
}

std::string ownTypeNames(const std::string& list) {
  std::vector<std::string> names;
  for (const std::string_view type : harness::wordsOf(list, ",")) {
    names.push_back(harness::ownTypeName(type));
  }
  return fmt::to_string(fmt::join(names, ","));
}

}  // namespace switchblas::cli
