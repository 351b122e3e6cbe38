#include "core/normalise.hpp"

#include "core/legality.hpp"
#include "core/own_transpose.hpp"
#include "tests/support/catch.hpp"

namespace switchblas {
namespace {

struct Fixture {
  alignas(16) std::array<float, 64> memory{};
  Call call{{.m = 32, .n = 8, .k = 48, .layout = Layout::tn},
            {{&memory[0], 48}, {&memory[4], 48}, {&memory[8], 32}, {&memory[8], 32}}};
  Problem& problem = call.problem;
  Operands& operands = call.operands;

  Normalised run() { return normalise(call, false); }
};

TEST_CASE_METHOD(Fixture, "A call's problem tells its beta and its epilogue", "[core][normalise]") {
  run();
  CHECK(toString(problem) == "f32 TN 32x8x48");
  operands.beta = GENERATE_REF(Scalar{2}, Scalar{.onDevice = memory.data()});
  operands.bias.data = memory.data();
  operands.activation = Activation::gelu;
  run();
  CHECK(toString(problem) == "f32 TN 32x8x48 +C +bias_gelu");
}

TEST_CASE_METHOD(Fixture, "Only a complex call stays conjugated", "[core][normalise]") {
  problem.form = GENERATE(Form::real, Form::complex);
  problem.conjugated = Conjugated::a;
  run();
  CHECK(conjugatesA(problem.conjugated) == (problem.form == Form::complex));
}

TEST_CASE_METHOD(Fixture, "Without a product to take, A and B go unread", "[core][normalise]") {
  SECTION("alpha is 0") { operands.alpha = {0}; }
  SECTION("A is null, and alpha is on the device") {
    operands.a.data = nullptr;
    CHECK(run() == Normalised::lacksInputs);
    operands.alpha.onDevice = memory.data();
  }
  CHECK(run() == Normalised::hasWork);
  CHECK((problem.k == 0 && operands.b.data == nullptr && operands.alpha.isKnownToBe(0)));
  operands.beta = {1};
  CHECK(run() == Normalised::changesNothing);
  operands.activation = Activation::relu;
  CHECK(run() == Normalised::hasWork);
}

TEST_CASE_METHOD(Fixture, "Two pointer arrays may list one matrix, which matters in TF32",
                 "[core][normalise]") {
  setShapeType(problem, GENERATE("f32", "tf32"));
  problem.n = problem.m;
  problem.batch = 4;
  problem.pointerArrays = true;
  const bool isOneArray = GENERATE(false, true);
  if (isOneArray) operands.b = operands.a;
  run();
  CHECK(call.staysHere == isOneArray);
  CHECK(mayListGrams(problem, operands) == (problem.precision == Precision::tf32));
}

TEST_CASE_METHOD(Fixture, "Groups are known by the largest, and by their mean n",
                 "[core][normalise]") {
  problem.input = problem.output = DataType::bf16;
  problem.pointerArrays = true;
  std::vector<Group> groups(4, {problem, operands});
  groups[0].problem.k = 0;
  groups[0].operands.beta = {1};
  groups[1].problem.n = 1;
  groups[3].problem.n = 21;
  Call whole{.problem = {.form = Form::grouped}, .groups = groups};
  REQUIRE(normalise(whole, false) == Normalised::hasWork);
  CHECK(toString(whole.problem) == "bf16 TN 32x10x48 on average, groups 3");
  CHECK(whole.groups.front().problem.n == 21);
  CHECK(whole.lacksProduct);
  CHECK(whole.problem.alignA == kFullAlignment);
  limitScratch(whole, 0);
  CHECK(whole.problem.alignA < kFullAlignment);
}

struct Fp8Fixture : Fixture {
  Fp8Fixture() { setShapeType(problem, "fp8"); }

  std::string whyUncovered() {
    run();
    const char* const why = whyFp8ModeIsUncovered(problem);
    return why == nullptr ? "" : why;
  }
};

TEST_CASE_METHOD(Fp8Fixture, "Block scales need aligned operands and sizes", "[core][fp8]") {
  operands.scaleA = {memory.data(), GENERATE(true, false), true};
  operands.scaleB = {memory.data(), true, true};
  CHECK(whyUncovered() == "");
  CHECK(fp8ModeOf(problem) == Fp8Mode::vectorsOfB);
  SECTION("a scale") { operands.scaleB.data = &memory[1]; }
  SECTION("A") { operands.a.ld = 56; }
  SECTION("n") { problem.n = 3; }
  SECTION("a pointer array") { problem.pointerArrays = true; }
  CHECK(whyUncovered() == "block scales with odd sizes or addresses");
}

TEST_CASE_METHOD(Fp8Fixture, "FP8 output says what it lacks", "[core][fp8]") {
  operands.fp8Output.format = Fp8Format::e4m3;
  CHECK(whyUncovered() == "");
  std::string cause = "odd sizes or addresses";
  SECTION("D") { operands.d.ld = 40; }
  SECTION("C") { operands.c.ld = 36; }
  SECTION("m") { problem.m = 24; }
  SECTION("a C that is not 16-bit, or E5M2 from E4M3 alone") {
    if (GENERATE(true, false)) {
      problem.output = DataType::f32;
    } else {
      operands.fp8Output.format = Fp8Format::e5m2;
    }
    cause = "types that no kernel covers";
  }
  SECTION("more than one scale") {
    operands.scaleA = operands.scaleB = {memory.data(), true, GENERATE(true, false)};
    cause = "more than one scale or matrix";
  }
  SECTION("alpha is 0") {
    operands.alpha = {0};
    cause = "no product to take";
  }
  CHECK(whyUncovered() == "FP8 output with " + cause);
}

}  // namespace
}  // namespace switchblas
