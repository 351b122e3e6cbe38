#include "core/problem_fields.hpp"

#include <set>

#include "tests/support/catch.hpp"

namespace switchblas {
namespace {

using Bytes = std::array<uint8_t, sizeof(Problem)>;

TEST_CASE("The list of fields reaches every member of Problem that files hold", "[core]") {
  std::set<size_t> reached;
  const auto note = [&reached](const Problem& one, const Problem& other) {
    CHECK(ProblemHash{}(one) != ProblemHash{}(other));
    for (size_t byte = 0; byte < sizeof(Problem); ++byte) {
      if (std::bit_cast<Bytes>(one).at(byte) != std::bit_cast<Bytes>(other).at(byte)) {
        reached.insert(byte);
      }
    }
  };
  for (const ProblemField& field : problemFields()) {
    CAPTURE(field.name);
    Problem zeros;
    Problem others;
    field.set(zeros, 0);
    field.set(others, field.kind == ProblemField::Kind::number ? -1 : field.most);
    note(zeros, others);
  }
  const Problem narrowed{
      .invariance = Invariance::acrossCalls, .withoutClusters = true, .isPanel = true};
  note(asFiled(narrowed), narrowed);
  CHECK(reached.size() == sizeof(Problem) - narrowed.unused.size());
}

TEST_CASE("Each word of a field reads back as itself, in any letter case", "[core]") {
  for (const ProblemField& field : problemFields()) {
    for (std::string word : std::vector<std::string>(field.words.begin(), field.words.end())) {
      const std::string written = field.name == "type" && word == "e4m3" ? "fp8" : word;
      word[0] = static_cast<char>(std::toupper(word[0]));
      Problem problem;
      field.set(problem, field.valueOfWord(word).value());
      CHECK(field.textIn(problem) == written);
    }
  }
}

TEST_CASE("The columns of format 1 come first, in their order", "[core]") {
  CHECK(problemColumns().starts_with(
      "type,layout,m,n,k,batch,output,precision,align_a,align_b,align_c,pointer_arrays,"
      "scratch_limit,"));
}

}  // namespace
}  // namespace switchblas
