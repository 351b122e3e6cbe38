#include "core/problem.hpp"

#include <bit>

#include "core/names.hpp"

namespace switchblas {
namespace {

DataType usualOutputOf(DataType input) {
  if (isFp8(input)) return DataType::bf16;
  return input == DataType::i8 ? DataType::i32 : input;
}

}  // namespace

size_t ProblemHash::operator()(const Problem& problem) const {
  uint64_t hash = 0;
  for (const uint64_t word : problem.words())
    hash = (std::rotl(hash, 23) ^ word) * 0x9E3779B97F4A7C15;
  return hash ^ (hash >> 32);
}

double flopsOf(const Problem& p) {
  const double ofTerm = (p.form == Form::complex ? 8.0 : 2.0) / (isGemm(p.operation) ? 1 : 2);
  return ofTerm * static_cast<double>(p.m) * static_cast<double>(p.n) * static_cast<double>(p.k) *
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

std::string_view typeLabelOf(const Problem& p) {
  if (p.form == Form::complex) return p.input == DataType::f32 ? "c32" : "c64";
  if (p.input != DataType::e4m3) return shapeTypeOf(p);
  if (p.fp8Output != Fp8Format::none) return "fp8_out";
  if (p.scaling == Scaling::squaresOfA) return "fp8_blk";
  return p.scaling == Scaling::blocks ? "fp8_vec" : shapeTypeOf(p);
}

std::string layoutLabelOf(const Problem& problem) {
  std::string letters(nameOf(problem.layout));
  if (conjugatesA(problem.conjugated)) letters[0] = 'C';
  if (conjugatesB(problem.conjugated)) letters[1] = 'C';
  return letters;
}

std::string operationLabelOf(const Problem& p) {
  if (p.operation == Operation::gemm) return "";
  if (isGemm(p.operation)) return std::string(kOperationNames.at(static_cast<size_t>(p.operation)));
  const std::string triangle(kTriangleNames.at(static_cast<size_t>(p.triangle)));
  if (p.operation == Operation::syrk) {
    return (p.conjugated == Conjugated::neither ? "syrk " : "herk ") + triangle;
  }
  return (p.side == Side::left ? "trsm left " : "trsm right ") + triangle +
         (p.unitDiagonal ? " unit" : "");
}

std::string toString(const Problem& p) {
  const std::string_view type = typeLabelOf(p);
  std::string text(type);
  const auto add = [&text](const auto&... parts) { (text.append(parts), ...); };
  if (p.output != usualOutputOf(p.input)) add("->", nameOf(p.output));
  add(" ", layoutLabelOf(p), " ", std::to_string(p.m), "x", std::to_string(p.n), "x",
      std::to_string(p.k));
  if (p.operation != Operation::gemm) add(" ", operationLabelOf(p));
  if (p.form == Form::grouped) {
    add(" on average, groups ", std::to_string(p.batch));
  } else if (p.batch != 1) {
    add(" batch ", std::to_string(p.batch));
  }
  if (p.precision == Precision::tf32 && p.form == Form::complex) add(" tf32");
  if (p.precision == Precision::native) add(" native");
  if (p.precision == Precision::fastSums) add(" fast sums");
  if (p.pointerArrays) {
    if (p.form != Form::grouped) add(" pointer arrays");
  } else if (std::min({p.alignA, p.alignB, p.alignC}) < kFullAlignment) {
    add(" aligned ", std::to_string(p.alignA), "/", std::to_string(p.alignB), "/",
        std::to_string(p.alignC));
  }
  if (type == shapeTypeOf(p)) {
    if (p.scaling != Scaling::tensor) {
      add(" scaling ", kScalingNames.at(static_cast<size_t>(p.scaling)));
    }
    if (p.fp8Output != Fp8Format::none) add(" fp8 output");
  }
  if (p.readsC) add(" +C");
  if (p.epilogue != EpilogueKind::none)
    add(" +", kEpilogueNames.at(static_cast<size_t>(p.epilogue)));
  return text;
}

std::string_view nameOf(Layout layout) { return kLayoutNames.at(static_cast<size_t>(layout)); }

std::string_view nameOf(Precision precision) {
  return kPrecisionNames.at(static_cast<size_t>(precision));
}

}  // namespace switchblas
