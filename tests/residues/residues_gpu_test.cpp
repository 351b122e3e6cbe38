// The kernels of the int8_residues method: each against the host's version of its stage, and all
// together against a double-double reference and cuBLAS.
#include <fmt/core.h>

#include <cstring>

#include "heuristics/selector.hpp"
#include "kernels/catalogue.hpp"
#include "methods/methods.hpp"
#include "runtime/launcher.hpp"
#include "tests/residues/promises.hpp"
#include "tests/support/catch.hpp"
#include "tools/harness/blas_library.hpp"

namespace switchblas::test {
namespace {

class ResiduesOnGpu {
 protected:
  enum class Way : uint8_t { eagerly, withAllScratch, inGraph };

  bool lacksKernels() const {
    const Problem problem = problemOf(1, 64, 64, 64);
    const bool lacks = !whyIllegal(kernelSpecs(), planFor(problem), problem, gpu_.device()).empty();
    if (lacks) WARN("this GPU or build has no kernels for residues");
    return lacks;
  }

  Aftermath run(const Experiment& experiment, Way way = Way::eagerly) {
    constexpr int64_t kGuardBytes = 1 << 16;
    const residues::Offsets& offsets = experiment.offsets();
    const Call call = upload(experiment);
    scratch_.reserve(offsets.end + kGuardBytes);
    harness::check(cudaMemsetAsync(scratch_.data(), kStaleByte,
                                   static_cast<size_t>(offsets.end + kGuardBytes), gpu_.stream()),
                   "filling scratch memory");
    const auto enqueue = [&] {
      const std::span scratch(scratch_.data(), static_cast<size_t>(offsets.end));
      const Recipe recipe = recipeOf(kernelSpecs(), planFor(call.problem), call.problem);
      harness::check(launch(call, recipe, selector_, gpu_.stream(), scratch).error, "launching");
    };
    if (way == Way::inGraph) {
      // The second replay meets what the first has left in scratch memory.
      const harness::Graph graph(gpu_, enqueue);
      graph.launch();
      upload(experiment);
      graph.launch();
      gpu_.synchronize();
    } else {
      enqueue();
    }
    const auto guard = gpu_.download<char>(scratch_.data() + offsets.end, kGuardBytes);
    CHECK(std::ranges::count(guard, kStaleByte) == kGuardBytes);
    return {gpu_.download<double>(memory_.data(), experiment.doubles()),
            gpu_.download<char>(scratch_.data(),
                                way == Way::withAllScratch ? offsets.end : offsets.planesOfA)};
  }

  Aftermath runWith(const harness::BlasLibrary& library, const Experiment& experiment) {
    const Call call = upload(experiment);
    library.contender(call.problem)(call.operands);
    return {gpu_.download<double>(memory_.data(), experiment.doubles())};
  }

  Machine machine() {
    return {[this](const Experiment& experiment) { return run(experiment); }, 1 << 20};
  }

  void checkBesideCublas(const harness::BlasLibrary& cublas, const Problem& problem,
                         const Kind& kind, int64_t side) {
    constexpr double kEnoughParts = 20;
    const Experiment experiment({problem}, factorsOf(kind.name, problem, 6));
    const Aftermath after = run(experiment);
    const Errors ours = experiment.errorsOf(after, kind.isExact, side);
    const Errors theirs = experiment.errorsOf(runWith(cublas, experiment), false, side);
    fmt::print("{}, {}: {} moduli{}; {:.1e}, {:.2f}, {:.2f}; cuBLAS {:.1e}, {:.2f}, {:.2f}\n",
               toString(problem), kind.name, after.verdict().moduli,
               after.verdict().refusesSome != 0 ? ", some refused" : "", ours.normwise,
               ours.rootMeanSquare, ours.worst, theirs.normwise, theirs.rootMeanSquare,
               theirs.worst);
    INFO(toString(problem) << ", " << kind.name);
    CHECK(ours.failure == "");
    if (ours.partsThatCount >= kEnoughParts) CHECK(ours.normwise <= 1.5 * theirs.normwise);
    CHECK(ours.rootMeanSquare <= 1.5 * theirs.rootMeanSquare);
    CHECK(ours.worst <= 2 * theirs.worst);
    if (kind.route == Expected::kept) {
      CHECK((after.verdict().moduli > 0 && after.verdict().refusesSome == 0));
    }
    if (kind.route == Expected::refused) CHECK(after.verdict().moduli == 0);
  }

  const harness::Gpu& gpu() const { return gpu_; }

 private:
  static Plan planFor(const Problem& problem) {
    const auto specs = kernelSpecs();
    const auto spec = std::ranges::find_if(specs, [&](const KernelSpec& each) {
      return each.arithmetic == Arithmetic::residues && each.form == problem.form;
    });
    return {.kernel = spec == specs.end() ? kByProducts : static_cast<int>(spec - specs.begin()),
            .method = MethodId::int8Residues};
  }

  Call upload(const Experiment& experiment) {
    memory_.reserve(experiment.doubles() * int64_t{sizeof(double)});
    gpu_.upload(memory_.data(), experiment.memoryAt(memory_.data<double>()));
    return experiment.callAt(memory_.data<double>());
  }

  harness::Gpu gpu_;
  Selector selector_{kernelSpecs(), gpu_.device()};
  harness::DeviceBuffer memory_;
  harness::DeviceBuffer scratch_;
};

// Compares the first `used` of every `stride` bytes.
std::string firstDifference(const Aftermath& found, const Aftermath& wanted, int64_t first,
                            int64_t end, int64_t used = 1, int64_t stride = 1) {
  for (int64_t i = 0; i < end - first; ++i) {
    const auto at = static_cast<size_t>(first + i);
    if (i % stride < used && found.scratch[at] != wanted.scratch[at]) {
      return fmt::format("byte {} of {} is {} and not {}", i, end - first, int{found.scratch[at]},
                         int{wanted.scratch[at]});
    }
  }
  return "";
}

TEST_CASE_METHOD(ResiduesOnGpu, "Each stage of the residues leaves what the host's version does",
                 "[residues]") {
  if (lacksKernels()) return;
  const int parts = GENERATE(1, 2);
  const bool surveys = GENERATE(true, false);
  // Whole tiles, so that no stale byte is multiplied; enough of them and of k to be dealt.
  Problem problem = problemOf(parts, 512, 256, 650, surveys ? Layout::nn : Layout::tt);
  if (!surveys) problem = withoutSurvey(problem);
  if (parts == 2) problem.conjugated = surveys ? Conjugated::a : Conjugated::b;
  CAPTURE(parts, surveys);
  const Experiment experiment(
      {problem}, surveys ? factorsOf("normal", problem, 7) : factorsForBothRoutes(problem));
  const Aftermath found = run(experiment, Way::withAllScratch);
  const Aftermath wanted = experiment.runOnCpu();
  const residues::Offsets& at = experiment.offsets();
  constexpr int64_t kNoteBytes = sizeof(residues::LineNote);
  const int64_t notesEnd = at.notes + (problem.m + problem.n) * kNoteBytes;
  const auto notes = firstDifference(found, wanted, at.notes, notesEnd, 9, kNoteBytes);
  const auto sample = surveys ? firstDifference(found, wanted, at.samples, at.notes) : "";
  const auto planesOfA = firstDifference(found, wanted, at.planesOfA, at.planesOfB);
  const auto planesOfB = firstDifference(found, wanted, at.planesOfB, at.bounds);
  const auto bounds = firstDifference(found, wanted, at.bounds, at.products);
  const auto products = firstDifference(found, wanted, at.products, at.end);
  const auto masks = firstDifference(found, wanted, at.masks, at.planesOfA);
  CHECK(notes == "");
  CHECK(sample == "");
  CHECK(found.verdict().moduli == wanted.verdict().moduli);
  CHECK(planesOfA == "");
  CHECK(planesOfB == "");
  CHECK(bounds == "");
  CHECK(products == "");
  CHECK(masks == "");
  CHECK(found.verdict().refusesSome == wanted.verdict().refusesSome);
  CHECK(experiment.errorsOf(found, false, 100).failure == "");
}

TEST_CASE_METHOD(ResiduesOnGpu, "Residues serve every kind of data", "[residues]") {
  if (!lacksKernels()) checkKindsOfData(machine(), GENERATE(1, 2));
}

TEST_CASE_METHOD(ResiduesOnGpu, "Residues serve every layout, scalar and batch", "[residues]") {
  if (lacksKernels()) return;
  const int parts = GENERATE(1, 2);
  checkLayouts(machine(), parts);
  checkScalars(machine(), parts);
  checkBatches(machine(), parts);
}

TEST_CASE_METHOD(ResiduesOnGpu, "Residues run in panels", "[residues]") {
  if (!lacksKernels()) checkPanels(machine(), GENERATE(1, 2));
}

TEST_CASE_METHOD(ResiduesOnGpu, "Residues give equal lines equal bits", "[residues]") {
  if (lacksKernels()) return;
  const int parts = GENERATE(1, 2);
  checkSymmetry(machine(), parts);
  checkEqualLines(machine(), parts);
}

TEST_CASE_METHOD(ResiduesOnGpu, "Residues repeat their bits over many waves, in a graph too",
                 "[residues]") {
  if (lacksKernels()) return;
  const int parts = GENERATE(1, 2);
  const Operation operation = GENERATE(Operation::gemm, Operation::lowerTiles);
  const int64_t side = 2500 / parts + 1;
  Setup setup{withoutSurvey(problemOf(parts, side, side, 700, Layout::nt)), 0.5, 1};
  setup.problem.operation = operation;
  setup.problem.scratchLimit = 100 << 20;
  INFO(toString(setup.problem));
  const Experiment experiment(setup, factorsForBothRoutes(setup.problem));
  const Aftermath first = run(experiment);
  const Errors errors = experiment.errorsOf(first, false, 96);
  CHECK(errors.failure == "");
  CHECK((errors.kept > 0 && errors.refused > 0));
  const Aftermath again = run(experiment, Way::inGraph);
  CHECK(std::memcmp(first.memory.data(), again.memory.data(),
                    first.memory.size() * sizeof(double)) == 0);
}

TEST_CASE_METHOD(ResiduesOnGpu, "Residues are as accurate as cuBLAS", "[residues]") {
  if (lacksKernels()) return;
  const harness::BlasLibrary cublas(gpu(), harness::BlasLibrary::Kind::cublas);
  // Each has enough tiles to fill the GPU, as the calls have that get this method.
  for (const Problem& problem :
       {problemOf(1, 1536, 1408, 512, Layout::tn), problemOf(2, 768, 704, 512, Layout::tn)}) {
    for (const Kind& kind : allKinds()) checkBesideCublas(cublas, problem, kind, 48);
  }
  for (const Problem& problem :
       {problemOf(1, 32, 32, 1 << 20, Layout::tn), problemOf(2, 32, 32, 1 << 17, Layout::tn)}) {
    checkBesideCublas(cublas, problem, {"uniform", Expected::kept}, 8);
  }
}

}  // namespace
}  // namespace switchblas::test
