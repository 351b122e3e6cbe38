#include <cmath>

#include "tests/support/catch.hpp"
#include "tools/cli/bench_race.hpp"
#include "tools/harness/other_work.hpp"

namespace switchblas::test {
namespace {

TEST_CASE("A race checks and times rows under every condition", "[race]") {
  const harness::Effort effort =
      GENERATE(harness::Effort{.rounds = 1}, harness::Effort{.rounds = 1, .backToBack = true},
               harness::Effort{.rounds = 1, .eager = true, .warm = true},
               harness::Effort{.rounds = 1, .heldSms = 16});
  cli::BenchRace race({effort});
  for (const harness::Shape& shape : harness::parseShapes("type,layout,m,n,k,reads_c,epilogue\n"
                                                          "bf16,TN,512,256,512,1,bias_gelu\n"
                                                          "f32,NN,3072,3072,3072,1,\n"
                                                          "i8,TN,512,256,512,1,\n"
                                                          "fp8_out,TN,512,256,512,1,\n"
                                                          "c32,CN,301,256,512,1,\n",
                                                          "rows.csv")) {
    CAPTURE(toString(shape), effort.backToBack, effort.eager, effort.heldSms);
    const cli::BenchRow row = race.run(shape);
    CHECK(row.fault == "");
    CHECK(row.isTimed());
  }
}

TEST_CASE("The oracle notices a dropped beta or bias", "[race]") {
  const harness::Gpu gpu;
  const harness::BlasLibrary cublas(gpu, harness::BlasLibrary::Kind::cublas);
  harness::Arena arena(gpu, 1 << 20);
  harness::Oracle oracle(gpu);
  Problem problem{.m = 64, .n = 64, .k = 64};
  problem.readsC = true;
  problem.epilogue = EpilogueKind::bias;
  std::vector<Operands> sets = arena.operandsFor(problem);
  arena.addEpilogue(sets, problem);
  oracle.expect(problem, sets.front());

  CHECK(oracle.errorOf(cublas.contender(problem)).normwise < 1e-6);
  CHECK(oracle.errorOf(cublas.contender(withoutEpilogue(problem))).normwise > 0.05);
  const auto withoutBeta = [&](Operands operands) {
    operands.beta = {};
    cublas.contender(problem)(operands);
  };
  CHECK(oracle.errorOf(withoutBeta).normwise > 0.05);
}

TEST_CASE("A hold ends by itself if the work waits for it", "[race]") {
  const harness::Hold hold{.sms = 2, .longest = std::chrono::milliseconds(50)};
  CHECK_THROWS_WITH(harness::whileHolding(hold, cudaDeviceSynchronize),
                    "it waited for the held SMs");
}

}  // namespace
}  // namespace switchblas::test
