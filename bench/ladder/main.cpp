// Checks every step of the ladder against FP64, races them against cuBLAS, and prints the table in
// README.md.
#include <fmt/format.h>

#include "bench/ladder/rungs.hpp"
#include "tools/harness/arena.hpp"
#include "tools/harness/blas_library.hpp"
#include "tools/harness/oracle.hpp"
#include "tools/harness/timer.hpp"

namespace switchblas::ladder {
namespace {

using namespace harness;

constexpr int kSize = 4096;
constexpr Problem kProblem{.m = kSize, .n = kSize, .k = kSize};
constexpr int64_t kInputBytes = int64_t{1} << 30;

// Summing 4096 products in FP32 errs by about 1e-6, and losing one of them by about 1e-2.
constexpr double kTolerance = 1e-5;

// One call is round enough for the first steps, which take a good part of a second.
constexpr Effort kEffort{.rounds = 5, .roundMicroseconds = 6000, .minCalls = 1};

// Makes one call, to learn which kernel the library chooses.
Rung shippedRung(const std::string& name, const BlasLibrary& library, Precision precision,
                 const Operands& operands) {
  Problem problem = kProblem;
  problem.precision = precision;
  const Contender contender = library.contender(problem);
  contender(operands);
  return {name + " (`" + library.lastChoice().kernel + "`)", contender};
}

// Returns whether every result was right.
bool climb() {
  const Gpu gpu;
  const BlasLibrary cublas(gpu, BlasLibrary::Kind::cublas);
  const BlasLibrary library(gpu, BlasLibrary::Kind::switchblas);
  Arena arena(gpu, kInputBytes);
  const std::vector<Operands> operands = arena.operandsFor(kProblem);

  std::vector<Rung> rungs = ownRungs(gpu, kProblem);
  rungs.push_back(shippedRung("switchblas, native", library, Precision::native, operands[0]));
  rungs.push_back(shippedRung("switchblas, default", library, Precision::standard, operands[0]));
  rungs.push_back({"cuBLAS", cublas.contender(kProblem)});

  Oracle oracle(gpu);
  oracle.expect(kProblem, operands[0]);
  std::vector<Contender> contenders;
  std::vector<double> errors;
  for (const Rung& rung : rungs) {
    contenders.push_back(rung.contender);
    errors.push_back(oracle.errorOf(rung.contender).normwise);
  }
  const std::vector<double> microseconds = Timer(gpu).race(contenders, operands, kEffort);

  fmt::print(
      "{}, FP32, layout NN, m = n = k = {}. Errors are against FP64.\n\n"
      "| Step | Kernel | ms | TFLOP/s | Share of cuBLAS | Error |\n|--:|---|--:|--:|--:|--:|\n",
      gpu.device().name, kSize);
  bool allRight = true;
  for (size_t i = 0; i < rungs.size(); ++i) {
    const std::string number = i + 1 < rungs.size() ? fmt::to_string(i + 1) : "";
    const bool isRight = errors[i] < kTolerance;
    fmt::print("| {} | {} | {:.2f} | {:.1f} | {:.0f}% | {:.1e}{} |\n", number, rungs[i].name,
               microseconds[i] / 1e3, flopsOf(kProblem) / microseconds[i] / 1e6,
               100 * microseconds.back() / microseconds[i], errors[i], isRight ? "" : " WRONG");
    allRight &= isRight;
  }
  return allRight;
}

}  // namespace
}  // namespace switchblas::ladder

int main() try {
  constexpr int kSkipped = 77;
  if (!switchblas::harness::hasGpu()) {
    fmt::print(stderr, "switchblas_ladder: skipped, as it needs an NVIDIA GPU\n");
    return kSkipped;
  }
  if (switchblas::ladder::climb()) return 0;
  throw std::runtime_error("a step gave a wrong result");
} catch (const std::exception& error) {
  fmt::print(stderr, "switchblas_ladder: {}\n", error.what());
  return 1;
}
