#include "core/problem.hpp"

#include <bit>

#include "core/names.hpp"

namespace switchblas {
namespace {

constexpr std::array<std::string_view, 4> kLayoutNames{"NN", "NT", "TN", "TT"};
constexpr std::array<std::string_view, 4> kPrecisionNames{"standard", "tf32", "native",
                                                          "fast_sums"};

DataType usualOutputOf(DataType input) {
  if (isFp8(input)) return DataType::bf16;
  return input == DataType::i8 ? DataType::i32 : input;
}

}  // namespace

size_t ProblemHash::operator()(const Problem& p) const {
  const std::array<uint8_t, 8> traits{static_cast<uint8_t>(p.input),
                                      static_cast<uint8_t>(p.output),
                                      static_cast<uint8_t>(p.precision),
                                      static_cast<uint8_t>(p.layout),
                                      p.alignA,
                                      p.alignB,
                                      p.alignC,
                                      static_cast<uint8_t>(p.pointerArrays + 2 * p.withoutClusters +
                                                           4 * static_cast<int>(p.invariance))};
  auto hash = std::bit_cast<uint64_t>(traits);
  for (const int64_t field : {p.m, p.n, p.k, p.batch, p.scratchLimit}) {
    hash = (hash ^ static_cast<uint64_t>(field)) * 0x9E3779B97F4A7C15;
    hash ^= hash >> 32;
  }
  return hash;
}

double flopsOf(const Problem& p) {
  return 2.0 * static_cast<double>(p.m) * static_cast<double>(p.n) * static_cast<double>(p.k) *
         static_cast<double>(p.batch);
}

bool setShapeType(Problem& problem, std::string_view name) {
  const bool tf32 = equalIgnoringCase(name, "tf32");
  const bool fp8 = equalIgnoringCase(name, "fp8");
  const std::optional<DataType> input = parseDataType(tf32 ? "f32" : fp8 ? "e4m3" : name);
  if (!input || *input == DataType::i32) return false;
  problem.input = *input;
  problem.output = usualOutputOf(*input);
  problem.precision = tf32 ? Precision::tf32 : Precision::standard;
  return true;
}

std::string_view shapeTypeOf(const Problem& problem) {
  if (problem.input == DataType::e4m3) return "fp8";
  return problem.precision == Precision::tf32 ? "tf32" : nameOf(problem.input);
}

std::string toString(const Problem& p) {
  std::string text(shapeTypeOf(p));
  if (p.output != usualOutputOf(p.input)) text.append("->").append(nameOf(p.output));
  text.append(" ").append(nameOf(p.layout)).append(" ");
  text += std::to_string(p.m) + "x" + std::to_string(p.n) + "x" + std::to_string(p.k);
  if (p.batch != 1) text += " batch " + std::to_string(p.batch);
  if (p.precision == Precision::native) text += " native";
  if (p.precision == Precision::fastSums) text += " fast sums";
  if (p.pointerArrays) {
    text += " pointer arrays";
  } else if (std::min({p.alignA, p.alignB, p.alignC}) < kFullAlignment) {
    text += " aligned " + std::to_string(p.alignA) + "/" + std::to_string(p.alignB) + "/" +
            std::to_string(p.alignC);
  }
  return text;
}

std::string_view nameOf(Layout layout) { return kLayoutNames.at(static_cast<size_t>(layout)); }

std::string_view nameOf(Precision precision) {
  return kPrecisionNames.at(static_cast<size_t>(precision));
}

std::optional<Layout> parseLayout(std::string_view name) {
  return findName<Layout>(kLayoutNames, name);
}

std::optional<Precision> parsePrecision(std::string_view name) {
  return findName<Precision>(kPrecisionNames, name);
}

}  // namespace switchblas
