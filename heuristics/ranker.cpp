#include "heuristics/ranker.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/integer_math.hpp"

namespace switchblas::ranker {
namespace {

// These terms scale a time, and the others are one.
bool isShare(Term term) {
  using enum Term;
  return term == padding || term == oddA || term == oddB || term == oddC || term == crowding ||
         term == ragged || term == shortRuns;
}

template <size_t kOutputs, size_t kInputs>
std::array<float, kOutputs> layerOf(const std::array<float, kInputs>& inputs,
                                    const float* weights) {
  std::array<float, kOutputs> outputs{};
  for (const float input : inputs) {
    if (input != 0) {
#pragma GCC unroll 16
      for (size_t i = 0; i < kOutputs; ++i) outputs[i] += input * weights[i];
    }
    weights += kOutputs;
  }
  for (float& output : outputs) output = std::max(output, 0.0F);
  outputs[0] = 1;
  return outputs;
}

}  // namespace

// Tables hold weights for these features in this order.
Features featuresOf(const Workload& work, const Plan& plan, const Problem& problem) {
  const KernelModel& kernel = work.kernel();
  const KernelSpec& spec = kernel.spec;
  const Load load = work.load(plan);
  const double time = predictMicroseconds(load, kernel.factors);
  const double perSm =
      static_cast<double>(work.tiles()) * plan.splitK * spec.cluster.size() / kernel.device.smCount;
  const double waves = perSm / kernel.resident;
  const auto cutsLines = [](Extent stored, DataType type) {
    constexpr int kLineBytes = 128;
    return stored.rows % (kLineBytes / sizeOf(type)) != 0;
  };

  constexpr int kRetiredFeature = 0;  // keeps the places of those after it
  Features features{1};
  size_t next = 1;
  const auto add = [&](auto... values) {
    ((features.at(next++) = static_cast<float>(values)), ...);
  };
  const auto addOctaves = [&](auto... values) {
    add(std::log2(std::max(static_cast<float>(values), 0x1p-8F))...);
  };
  for (size_t index = 0; index < kTermNames.size(); ++index) {
    const auto term = static_cast<Term>(index);
    const double amount = load[term];
    add(amount <= 0 ? 0 : std::sqrt(isShare(term) ? amount : amount * kernel.factors[term] / time));
  }
  addOctaves(time, problem.m, problem.n, problem.k, problem.batch, sizeOf(problem.input),
             sizeOf(problem.output), kFullAlignment / problem.alignA,
             kFullAlignment / problem.alignB, kFullAlignment / problem.alignC);
  add(transposesA(problem.layout), transposesB(problem.layout), problem.pointerArrays,
      cutsLines(storedA(problem), problem.input), cutsLines(storedB(problem), problem.input),
      cutsLines(storedC(problem), problem.output));
  addOctaves(spec.tile.m, spec.tile.n, spec.tile.k, spec.cluster.m, spec.cluster.n,
             std::max(1, spec.stages), spec.threads, kernel.resident, spec.tilesPerBlock);
  add(spec.persistent, spec.arithmetic == Arithmetic::cudaCore,
      spec.arithmetic == Arithmetic::splitBf16, spec.arithmetic == Arithmetic::fastSums,
      spec.reducesInCluster);
  addOctaves(plan.splitK, static_cast<double>(work.steps()) / plan.splitK, perSm);
  add(perSm / std::ceil(perSm), waves / std::ceil(waves), plan.reduction == Reduction::cluster,
      plan.reduction == Reduction::twoPass, kRetiredFeature, work.waitsForIdleGpu(plan));
  return features;
}

Features forecastFeaturesOf(const Workload& work, const Plan& plan, const Problem& problem) {
  constexpr size_t kPlaceOfRetiredFeature = kFeatures - 2;
  constexpr size_t kPlaceOfFastSums = kFeatures - 11;
  Features features = featuresOf(work, plan, problem);
  // cuBLAS's speed follows what the call allows, whichever arithmetic our kernel has.
  features[kPlaceOfFastSums] =
      problem.precision == Precision::tf32 || problem.precision == Precision::fastSums ? 1 : 0;
  features[kPlaceOfRetiredFeature] = problem.readsC ? 1 : 0;
  return features;
}

Pass::Pass(std::span<const float> weights, const Features& features)
    : wide(layerOf<kWide>(features, weights.data())),
      narrow(layerOf<kNarrow>(wide, &weights[kSecondLayer])),
      output(std::inner_product(narrow.begin(), narrow.end(), &weights[kThirdLayer], 0.0F)) {}

float forecastOf(std::span<const float> forecaster, const Features& features) {
  const size_t networks = forecaster.size() / kWeights;
  float sum = 0;
  for (size_t index = 0; index < networks; ++index) {
    sum += Pass(forecaster.subspan(index * kWeights, kWeights), features).output;
  }
  return sum / static_cast<float>(networks);
}

}  // namespace switchblas::ranker
