#include "tools/tuner/fit.hpp"

#include <algorithm>
#include <cmath>

#include "heuristics/cost_model.hpp"

namespace switchblas::tuner {
namespace {

constexpr size_t kTerms = kTermNames.size();
constexpr int kSweeps = 4;
constexpr int kStepsPerScope = 4;
// The price of a squared log factor in each kind of scope, from wide to narrow.
constexpr std::array kStiffness{0.02, 0.03, 0.2};
// Log errors above this count linearly, so that a stray timing cannot pull hard.
constexpr double kOutlier = 0.08;
// An error that all plans of a shape share changes no choice, so most of it is forgiven.
constexpr double kForgiven = 0.75;
constexpr double kLargestLogFactor = 4;

using Vector = std::array<double, kTerms>;
using Matrix = std::array<Vector, kTerms>;

struct Sample {
  Load load;
  Factors factors;  // the product over its kernel's scopes, as fitted so far
  double logTime = 0;
  double sharedError = 0;
  double weight = 1;

  double error(const Factors& trial) const {
    return std::log(predictMicroseconds(load, trial)) - logTime - sharedError;
  }
};

struct Scope {
  std::vector<Sample*> samples;
  Vector logFactors{};
};

Factors exponentials(const Vector& logs) {
  Factors factors;
  for (size_t term = 0; term < kTerms; ++term)
    factors.values[term] = static_cast<float>(std::exp(logs[term]));
  return factors;
}

// Gaussian elimination, which needs no pivoting on a positive definite matrix.
Vector solve(Matrix matrix, Vector right) {
  for (size_t pivot = 0; pivot < kTerms; ++pivot) {
    for (size_t row = 0; row < kTerms; ++row) {
      if (row == pivot) continue;
      const double ratio = matrix[row][pivot] / matrix[pivot][pivot];
      for (size_t column = pivot; column < kTerms; ++column)
        matrix[row][column] -= ratio * matrix[pivot][column];
      right[row] -= ratio * right[pivot];
    }
  }
  for (size_t row = 0; row < kTerms; ++row) right[row] /= matrix[row][row];
  return right;
}

// The loss if the scope's log factors moved by `step`.
double lossAfter(const Scope& scope, const Vector& step, double stiffness) {
  const Factors change = exponentials(step);
  double loss = 0;
  for (size_t term = 0; term < kTerms; ++term)
    loss += stiffness * std::pow(scope.logFactors[term] + step[term], 2);
  for (const Sample* sample : scope.samples) {
    const double error = std::abs(sample->error(sample->factors * change));
    loss += sample->weight * (error < kOutlier ? error * error : kOutlier * (2 * error - kOutlier));
  }
  return loss;
}

Vector gaussNewtonStep(const Scope& scope, double stiffness) {
  constexpr float kNudge = 0.01F;
  Matrix curvature{};
  Vector descent{};
  for (const Sample* sample : scope.samples) {
    const double time = predictMicroseconds(sample->load, sample->factors);
    const double error = sample->error(sample->factors);
    const double weight = sample->weight * kOutlier / std::max(kOutlier, std::abs(error));
    Vector slope{};
    for (size_t term = 0; term < kTerms; ++term) {
      if (sample->load.amounts[term] == 0) continue;
      Factors nudged = sample->factors;
      nudged.values[term] *= 1 + kNudge;
      slope[term] = (predictMicroseconds(sample->load, nudged) / time - 1) / kNudge;
      descent[term] -= weight * slope[term] * error;
      for (size_t other = 0; other <= term; ++other)
        curvature[term][other] += weight * slope[term] * slope[other];
    }
  }
  for (size_t term = 0; term < kTerms; ++term) {
    for (size_t other = 0; other < term; ++other) curvature[other][term] = curvature[term][other];
    curvature[term][term] += stiffness;
    descent[term] -= stiffness * scope.logFactors[term];
  }
  return solve(curvature, descent);
}

// Takes one step, shortened until it lowers the loss. Returns false if that gains next to nothing.
bool improve(Scope& scope, double stiffness) {
  constexpr int kHalvings = 5;
  // A term that a long step sinks under the others has no slope left to come back by.
  constexpr double kLongestStep = 0.5;
  const double before = lossAfter(scope, {}, stiffness);
  Vector step = gaussNewtonStep(scope, stiffness);
  for (size_t term = 0; term < kTerms; ++term) {
    const double now = scope.logFactors[term];
    step[term] = std::clamp(step[term], std::max(-kLongestStep, -kLargestLogFactor - now),
                            std::min(kLongestStep, kLargestLogFactor - now));
  }
  for (int halving = 0; halving < kHalvings; ++halving) {
    if (const double after = lossAfter(scope, step, stiffness); after < before) {
      const Factors change = exponentials(step);
      for (Sample* sample : scope.samples) sample->factors = sample->factors * change;
      for (size_t term = 0; term < kTerms; ++term) scope.logFactors[term] += step[term];
      return after < 0.998 * before;
    }
    for (double& part : step) part /= 2;
  }
  return false;
}

// A plan matters if it is nearly the fastest, or if the model takes it to be.
void reweigh(std::span<Sample> plans, bool forgive) {
  double fastest = INFINITY;
  double favourite = INFINITY;
  for (Sample& plan : plans) {
    plan.sharedError = 0;
    fastest = std::min(fastest, plan.logTime);
    favourite = std::min(favourite, plan.logTime + plan.error(plan.factors));
  }
  double weights = 0;
  double errors = 0;
  for (Sample& plan : plans) {
    const double error = plan.error(plan.factors);
    const double behind = std::min(plan.logTime - fastest, plan.logTime + error - favourite);
    plan.weight = 0.03 + std::exp(-5 * behind);
    weights += plan.weight;
    errors += plan.weight * error;
  }
  for (Sample& plan : plans) plan.sharedError = forgive ? kForgiven * errors / weights : 0;
}

}  // namespace

ModelConstants fitConstants(std::span<const ShapeTimings> shapes,
                            std::span<const KernelSpec> specs) {
  std::vector<Scopes> scopeNames;
  for (const KernelSpec& spec : specs) scopeNames.push_back(scopesOf(spec));
  std::array<std::map<std::string, Scope>, kStiffness.size()> levels;
  std::vector<std::vector<Sample>> samples(shapes.size());
  for (size_t index = 0; index < shapes.size(); ++index) {
    const ShapeTimings& measured = shapes[index];
    samples[index].reserve(measured.timings.size());
    for (const auto& [plan, microseconds] : measured.timings) {
      const auto kernel = static_cast<size_t>(plan.kernel);
      const KernelModel model(specs[kernel], measured.device, plan.kernel, {});
      samples[index].push_back({.load = Workload(model, measured.shape.problem).load(plan),
                                .logTime = std::log(microseconds)});
      for (size_t level = 0; level < levels.size(); ++level) {
        levels[level][scopeNames[kernel][level]].samples.push_back(&samples[index].back());
      }
    }
  }

  ModelConstants constants;
  for (int sweep = 0; sweep < kSweeps; ++sweep) {
    for (std::vector<Sample>& plans : samples) reweigh(plans, sweep >= kSweeps / 2);
    for (size_t level = 0; level < levels.size(); ++level) {
      for (auto& [name, scope] : levels[level]) {
        for (int step = 0; step < kStepsPerScope; ++step) {
          if (!improve(scope, kStiffness[level])) break;
        }
        constants[name] = exponentials(scope.logFactors);
      }
    }
  }
  return constants;
}

}  // namespace switchblas::tuner
