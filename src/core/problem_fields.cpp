#include "core/problem_fields.hpp"

#include <limits>

#include "core/names.hpp"

namespace switchblas {
namespace {

using Kind = ProblemField::Kind;
template <size_t N>
using Words = std::array<std::string_view, N>;

constexpr Words<10> kShapeTypes{"f32", "tf32", "f16",       "bf16",      "f64",
                                "i8",  "fp8",  "e4m3_e5m2", "e5m2_e4m3", "e4m3"};
constexpr Words<3> kForms{"real", "complex", "grouped"};
constexpr Words<4> kConjugated{"neither", "a", "b", "both"};
constexpr Words<3> kFp8Formats{"none", "e4m3", "e5m2"};

template <auto kMember>
constexpr ProblemField field(std::string_view name, Kind kind, int64_t least = 0,
                             int64_t most = 1) {
  return {name,
          kind,
          [](const Problem& problem) { return static_cast<int64_t>(problem.*kMember); },
          [](Problem& problem, int64_t value) {
            problem.*kMember = static_cast<std::remove_cvref_t<decltype(problem.*kMember)>>(value);
          },
          least,
          most};
}

template <auto kMember>
constexpr ProblemField word(std::string_view name, std::span<const std::string_view> words) {
  ProblemField described = field<kMember>(name, Kind::word, 0, std::ssize(words) - 1);
  described.words = words;
  return described;
}

constexpr ProblemField required(ProblemField described) {
  described.isRequired = true;
  return described;
}

constexpr ProblemField typeField() {
  ProblemField type = word<&Problem::input>("type", kShapeTypes);
  type.get = [](const Problem& problem) {
    return findName<int64_t>(kShapeTypes, shapeTypeOf(problem)).value();
  };
  type.set = [](Problem& problem, int64_t value) {
    setShapeType(problem, kShapeTypes.at(static_cast<size_t>(value)));
  };
  return type;
}

constexpr std::array kFields{required(typeField()),
                             required(word<&Problem::layout>("layout", kLayoutNames)),
                             required(field<&Problem::m>("m", Kind::number, 1, kMaxSide)),
                             required(field<&Problem::n>("n", Kind::number, 1, kMaxSide)),
                             required(field<&Problem::k>("k", Kind::number, 1, kMaxSide)),
                             field<&Problem::batch>("batch", Kind::number, 1, kMaxSide),
                             word<&Problem::output>("output", kTypeNames),
                             word<&Problem::precision>("precision", kPrecisionNames),
                             field<&Problem::alignA>("align_a", Kind::alignment, 1, kFullAlignment),
                             field<&Problem::alignB>("align_b", Kind::alignment, 1, kFullAlignment),
                             field<&Problem::alignC>("align_c", Kind::alignment, 1, kFullAlignment),
                             field<&Problem::pointerArrays>("pointer_arrays", Kind::flag),
                             field<&Problem::scratchLimit>("scratch_limit", Kind::number, 0,
                                                           std::numeric_limits<int64_t>::max()),
                             word<&Problem::form>("form", kForms),
                             word<&Problem::conjugated>("conjugated", kConjugated),
                             field<&Problem::readsC>("reads_c", Kind::flag),
                             word<&Problem::epilogue>("epilogue", kEpilogueNames),
                             word<&Problem::scaling>("scaling", kScalingNames),
                             word<&Problem::fp8Output>("fp8_output", kFp8Formats),
                             word<&Problem::operation>("operation", kOperationNames),
                             word<&Problem::triangle>("triangle", kTriangleNames),
                             word<&Problem::side>("side", kSideNames),
                             field<&Problem::unitDiagonal>("unit_diagonal", Kind::flag)};

template <class Text>
std::string joined(Text textOf) {
  std::string line;
  for (const ProblemField& each : kFields)
    line.append(line.empty() ? "" : ",").append(textOf(each));
  return line;
}

std::string_view whyTrsmClashes(const Problem& p) {
  const bool isLeft = p.side == Side::left;
  if (p.form != Form::real) return "trsm is for f32 and f64";
  if (p.k != (isLeft ? p.m : p.n)) return "trsm has k = m on the left side, and k = n on the right";
  if (isLeft ? transposesB(p.layout) : transposesA(p.layout)) {
    return "trsm has the layout NN or TN on the left side, and NN or NT on the right";
  }
  return p.readsC ? "trsm has no beta" : "";
}

std::string_view whyOperationClashes(const Problem& p) {
  if (p.operation != Operation::trsm && (p.side != Side::left || p.unitDiagonal)) {
    return "only trsm has a side or a unit diagonal";
  }
  if (isGemm(p.operation) && p.triangle != Triangle::lower) {
    return "only syrk and trsm have a triangle";
  }
  if (p.operation == Operation::gemm) return "";
  if (p.form == Form::grouped) return "groups are GEMMs";
  if (!isGemm(p.operation)) {
    if (sizeOf(p.input) < 4) return "syrk and trsm have no 8- or 16-bit inputs";
    if (p.batch > 1 || p.pointerArrays || p.epilogue != EpilogueKind::none) {
      return "syrk and trsm have no batch and no epilogue";
    }
  }
  if (p.operation == Operation::trsm) return whyTrsmClashes(p);
  if (p.operation == Operation::lowerTiles && p.form != Form::real) return "lower_tiles is real";
  const bool isSquare = p.m == p.n && transposesA(p.layout) != transposesB(p.layout);
  return isSquare ? "" : "gram, lower_tiles and syrk have m = n, and the layout NT or TN";
}

}  // namespace

std::string ProblemField::textIn(const Problem& problem) const {
  const int64_t value = get(problem);
  return kind == Kind::word ? std::string(words[static_cast<size_t>(value)])
                            : std::to_string(value);
}

std::optional<int64_t> ProblemField::valueOfWord(std::string_view word) const {
  return findName<int64_t>(words, word);
}

bool ProblemField::accepts(int64_t value) const {
  return value >= least && value <= most &&
         (kind != Kind::alignment || std::has_single_bit(static_cast<uint64_t>(value)));
}

std::string ProblemField::expected() const {
  if (kind != Kind::word) {
    return (kind == Kind::alignment ? "a power of two from " : "a whole number from ") +
           std::to_string(least) + " to " + std::to_string(most);
  }
  std::string list(words.front());
  for (size_t index = 1; index < words.size(); ++index) {
    list.append(index + 1 == words.size() ? " or " : ", ").append(words[index]);
  }
  return list;
}

std::span<const ProblemField> problemFields() { return kFields; }

Problem usualProblemLike(const Problem& problem) {
  Problem usual;
  setShapeType(usual, shapeTypeOf(problem));
  return usual;
}

std::string_view whyFieldsClash(const Problem& p) {
  const bool isWide = p.input == DataType::f32 || p.input == DataType::f64;
  if (p.form == Form::complex && !isWide) return "a complex product has f32 or f64 parts";
  if (p.form == Form::grouped && sizeOf(p.input) < 2) return "groups have no 8-bit inputs";
  if (p.form == Form::grouped && !p.pointerArrays) return "groups have pointer arrays";
  if (p.form != Form::real && p.epilogue != EpilogueKind::none) {
    return "complex and grouped calls have no epilogue";
  }
  const bool conjugatesInPlace = (conjugatesA(p.conjugated) && !transposesA(p.layout)) ||
                                 (conjugatesB(p.conjugated) && !transposesB(p.layout));
  if (p.conjugated != Conjugated::neither && (p.form != Form::complex || conjugatesInPlace)) {
    return "only a complex operand that is transposed can be conjugated";
  }
  if (!isFp8(p.input) && (p.scaling != Scaling::tensor || p.fp8Output != Fp8Format::none)) {
    return "scales and FP8 output need FP8 inputs";
  }
  return whyOperationClashes(p);
}

std::string problemColumns() {
  return joined([](const ProblemField& each) { return each.name; });
}

std::string problemCells(const Problem& problem) {
  return joined([&problem](const ProblemField& each) { return each.textIn(problem); });
}

}  // namespace switchblas
