// Counts calls into Tallies. The counts of all shapes stay here, and only the top ones go there.
#pragma once

#include <functional>
#include <map>

#include "runtime/logging/tallies.hpp"

namespace switchblas {

class TallyKeeper {
 public:
  // Shapes past this many still count in the totals, but cannot be among the top shapes.
  static constexpr size_t kMaxShapes = 1 << 14;

  using Forecaster = std::function<ScratchForecast(const Problem&)>;

  // `tallies` must be empty, and outlive this. `forecaster` is asked once about each large FP64
  // problem.
  explicit TallyKeeper(Tallies& tallies, Forecaster forecaster = {})
      : tallies_(tallies), forecaster_(std::move(forecaster)) {}
  TallyKeeper(const TallyKeeper&) = delete;
  TallyKeeper& operator=(const TallyKeeper&) = delete;

  void add(const Outcome& outcome);

  const Tallies& tallies() const { return tallies_; }

 private:
  using Shapes = std::map<std::pair<Problem, std::string_view>, Tally>;
  using Shape = Shapes::value_type;

  void addReason(const Outcome& outcome);
  void addForecast(const Problem& problem);
  void showIfAmongTop(const Shape& shape);

  Tallies& tallies_;
  Forecaster forecaster_;
  std::map<Problem, ScratchForecast> forecasts_;
  std::map<std::pair<Fate, std::string_view>, Tally*> reasons_;
  Shapes shapes_;
  std::array<const Shape*, Tallies::kShapesShown> shown_{};  // what each row of topShapes holds
};

}  // namespace switchblas
