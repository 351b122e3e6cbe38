#include "tools/tuner/train_ranker.hpp"

#include <algorithm>
#include <cmath>
#include <future>
#include <numeric>
#include <random>

#include "heuristics/ranker.hpp"

namespace switchblas::tuner {
namespace {

using namespace ranker;

constexpr size_t kShapesPerStep = 16;
constexpr size_t kEpochs = 150;
constexpr float kFirstRate = 6e-3F;
constexpr float kDecay = 0.05F;

// Times count in cuBLAS's.
struct Example {
  Features features;
  float logPredicted = 0;
  float logMeasured = 0;
};

using Field = std::vector<Example>;  // the leading plans of one shape

// What one of the two networks is to learn.
struct Lesson {
  decltype(&featuresOf) features = nullptr;
  size_t leadingPlans = 0;
  float outputScale = 0;  // about the size of an output
  // Replaces the outputs for a field by the slopes of the loss.
  void (*toSlopes)(std::span<float> outputs, const Field& field) = nullptr;
};

Field fieldOf(const ShapeTimings& measured, std::span<const KernelSpec> specs,
              std::span<const Factors> factors, const Lesson& lesson) {
  const double rival = std::max(measured.cublasMicroseconds, 1e-3);
  Field field;
  for (const auto& [plan, microseconds] : measured.timings) {
    const auto kernel = static_cast<size_t>(plan.kernel);
    const KernelModel model(specs[kernel], measured.device, plan.kernel, factors[kernel]);
    const Workload work(model, measured.shape.problem);
    field.push_back({lesson.features(work, plan, measured.shape.problem),
                     static_cast<float>(std::log(work.microseconds(plan) / rival)),
                     static_cast<float>(std::log(microseconds / rival))});
  }
  std::ranges::stable_sort(field, {}, &Example::logPredicted);
  field.resize(std::min(field.size(), lesson.leadingPlans));
  return field;
}

// Gives each feature a mean of 0 and a spread of 1 for training.
class Standardiser {
 public:
  explicit Standardiser(std::span<Field> fields) {
    const auto forEach = [fields](auto visit) {
      for (Field& field : fields) std::ranges::for_each(field, visit, &Example::features);
    };
    for (size_t i = 1; i < kFeatures; ++i) {
      double count = 0;
      double sum = 0;
      double squares = 0;
      forEach([&](const Features& features) {
        count += 1;
        sum += features[i];
        squares += features[i] * features[i];
      });
      constexpr double kLeastVariance = 1e-3;
      const double variance = squares / count - std::pow(sum / count, 2);
      means_[i] = static_cast<float>(sum / count);
      // A feature that never varied is left out.
      scales_[i] =
          variance < 1e-6 ? 0 : static_cast<float>(1 / std::sqrt(variance + kLeastVariance));
      forEach([&](Features& features) { features[i] = (features[i] - means_[i]) * scales_[i]; });
    }
  }

  // Makes trained weights take the features as they come.
  void foldInto(std::span<float> weights) const {
    for (size_t i = kWide; i < kSecondLayer; ++i) {
      weights[i] *= scales_[i / kWide];
      weights[i % kWide] -= weights[i] * means_[i / kWide];
    }
  }

 private:
  Features means_{};
  Features scales_{};
};

void subtractMean(std::span<float> values) {
  const float mean =
      std::accumulate(values.begin(), values.end(), 0.0F) / static_cast<float>(values.size());
  for (float& value : values) value -= mean;
}

// Adds a layer's gradient, given the slopes of the loss at its outputs.
template <size_t kInputs, size_t kOutputs>
void addOuterProduct(float* gradient, const std::array<float, kInputs>& inputs,
                     std::array<float, kOutputs> slopes) {
  for (const float input : inputs) {
    for (size_t i = 0; i < kOutputs; ++i) gradient[i] += input * slopes[i];
    gradient += kOutputs;
  }
}

// An error that all plans of a shape share changes no choice, so the loss is on what is left.
void toRankingSlopes(std::span<float> outputs, const Field& field) {
  constexpr float kOutlierError = 0.05F;  // larger log errors pull no harder
  for (size_t i = 0; i < field.size(); ++i)
    outputs[i] += field[i].logPredicted - field[i].logMeasured;
  subtractMean(outputs);
  for (float& slope : outputs) slope = std::clamp(slope / kOutlierError, -1.0F, 1.0F);
  subtractMean(outputs);
}

// A loss costs a user more than a missed gain, so too hopeful a forecast pulls harder. How far a
// clear case is from a tie decides nothing.
void toForecastSlopes(std::span<float> outputs, const Field& field) {
  constexpr float kClear = 0.7F;
  constexpr float kCaution = 3;
  constexpr float kOutlierError = 0.02F;
  for (size_t i = 0; i < field.size(); ++i) {
    const float truth = std::clamp(field[i].logMeasured, -kClear, kClear);
    const bool isRight = std::abs(truth) == kClear && outputs[i] / truth > 1;
    const float slope = isRight ? 0 : std::clamp((outputs[i] - truth) / kOutlierError, -1.0F, 1.0F);
    outputs[i] = slope < 0 ? slope : slope / kCaution;
  }
}

void addGradient(std::span<float> gradient, std::span<const float> weights, const Field& field,
                 const Lesson& lesson) {
  std::vector<Pass> passes;
  std::vector<float> slopes;
  for (const Example& example : field) {
    slopes.push_back(lesson.outputScale * passes.emplace_back(weights, example.features).output);
  }
  lesson.toSlopes(slopes, field);

  for (size_t index = 0; index < field.size(); ++index) {
    const Pass& pass = passes[index];
    std::array<float, kNarrow> atNarrow{};
    std::array<float, kWide> atWide{};
    for (size_t i = 1; i < kNarrow; ++i) {
      if (pass.narrow[i] > 0) atNarrow[i] = slopes[index] * weights[kThirdLayer + i];
    }
    for (size_t i = 1; i < kWide; ++i) {
      if (pass.wide[i] == 0) continue;
      atWide[i] = std::inner_product(atNarrow.begin(), atNarrow.end(),
                                     &weights[kSecondLayer + i * kNarrow], 0.0F);
    }
    addOuterProduct(gradient.data(), field[index].features, atWide);
    addOuterProduct(&gradient[kSecondLayer], pass.wide, atNarrow);
    addOuterProduct(&gradient[kThirdLayer], pass.narrow, std::array{slopes[index]});
  }
}

// The standard's distributions differ between libraries, and its engines do not.
std::vector<float> firstWeights(std::mt19937& random) {
  std::vector<float> weights(kWeights);
  for (size_t i = 0; i < kThirdLayer; ++i) {
    const auto inputs = static_cast<float>(i < kSecondLayer ? kFeatures : kWide);
    weights[i] = (static_cast<float>(random()) * 0x1p-31F - 1) * std::sqrt(3 / inputs);
  }
  return weights;
}

// Adam with weight decay, at a rate that falls to 0.
std::vector<float> train(const Lesson& lesson, std::span<const ShapeTimings> shapes,
                         std::span<const KernelSpec> specs, const ModelConstants& constants,
                         unsigned seed) {
  if (shapes.size() < kFewestShapesToRank) return {};
  std::vector<Factors> factors;
  for (const KernelSpec& spec : specs) factors.push_back(factorsOf(constants, spec));
  std::vector<Field> fields;
  for (const ShapeTimings& measured : shapes)
    fields.push_back(fieldOf(measured, specs, factors, lesson));
  const Standardiser standardiser(fields);

  std::mt19937 random(seed);
  std::vector<float> weights = firstWeights(random);
  std::vector<float> means(kWeights);
  std::vector<float> squares(kWeights);
  float squaresSeen = 0;
  const size_t steps = kEpochs * fields.size() / kShapesPerStep;
  for (size_t step = 0; step < steps; ++step) {
    std::vector<float> gradient(kWeights);
    for (size_t i = 0; i < kShapesPerStep; ++i) {
      addGradient(gradient, weights, fields[random() % fields.size()], lesson);
    }
    const float rate = kFirstRate * static_cast<float>(steps - step) / static_cast<float>(steps);
    squaresSeen += 0.01F * (1 - squaresSeen);
    for (size_t i = 0; i < kWeights; ++i) {
      // The offset keeps idle weights' moments out of the slow subnormal range.
      const float slope = gradient[i] + 1e-12F;
      means[i] += 0.1F * (slope - means[i]);
      squares[i] += 0.01F * (slope * slope - squares[i]);
      weights[i] -=
          rate * (means[i] / (std::sqrt(squares[i] / squaresSeen) + 1e-3F) + kDecay * weights[i]);
    }
  }
  standardiser.foldInto(weights);
  for (float& weight : std::span(weights).subspan(kThirdLayer)) weight *= lesson.outputScale;
  return weights;
}

}  // namespace

std::vector<float> trainRanker(std::span<const ShapeTimings> shapes,
                               std::span<const KernelSpec> specs, const ModelConstants& constants) {
  return train({featuresOf, 16, 0.1F, toRankingSlopes}, shapes, specs, constants, 1);
}

std::vector<float> trainForecaster(std::span<const ShapeTimings> shapes,
                                   std::span<const KernelSpec> specs,
                                   const ModelConstants& constants) {
  std::vector<ShapeTimings> raced(shapes.begin(), shapes.end());
  std::erase_if(raced, [](const ShapeTimings& each) { return each.cublasMicroseconds == 0; });
  std::array<std::future<std::vector<float>>, kForecastNetworks> networks;
  unsigned seed = 0;
  for (auto& network : networks) {
    network = std::async([&, seed = ++seed] {
      return train({forecastFeaturesOf, 6, 0.2F, toForecastSlopes}, raced, specs, constants, seed);
    });
  }
  std::vector<float> weights;
  for (auto& network : networks) std::ranges::copy(network.get(), std::back_inserter(weights));
  return weights;
}

}  // namespace switchblas::tuner
