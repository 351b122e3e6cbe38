#include "tools/tuner/fit_table.hpp"

#include <future>
#include <stdexcept>

#include "tools/tuner/fit.hpp"
#include "tools/tuner/train_ranker.hpp"

namespace switchblas::tuner {

std::vector<ShapeTimings> modelledOf(std::vector<ShapeTimings> shapes,
                                     std::span<const KernelSpec> specs) {
  for (ShapeTimings& measured : shapes) {
    std::erase_if(measured.timings, [specs](const Timing& timing) {
      const Plan& plan = timing.plan;
      return !plan.hasKernel() || specs[static_cast<size_t>(plan.kernel)].isOneStepOfMany();
    });
  }
  std::erase_if(shapes, [](const ShapeTimings& measured) {
    const Problem& p = measured.shape.problem;
    return p.form != Form::real || p.operation != Operation::gemm || measured.timings.empty();
  });
  if (shapes.empty()) throw std::runtime_error("the timings hold no real GEMM that one kernel ran");
  return shapes;
}

size_t addWinners(Table& table, const std::vector<ShapeTimings>& shapes,
                  std::span<const KernelSpec> specs) {
  size_t added = 0;
  for (const ShapeTimings& measured : shapes) {
    if (!measured.hasWinner || measured.device.name != table.device.name) continue;
    putWinner(table, measured, specs);
    ++added;
  }
  return added;
}

size_t fitTable(Table& table, const std::vector<ShapeTimings>& shapes,
                std::span<const KernelSpec> specs) {
  const std::vector<ShapeTimings> modelled = modelledOf(shapes, specs);
  table.constants = fitConstants(modelled, specs);
  auto ranker = std::async([&] { return trainRanker(modelled, specs, table.constants); });
  table.forecaster = trainForecaster(modelled, specs, table.constants);
  table.ranker = ranker.get();
  addWinners(table, shapes, specs);
  return modelled.size();
}

}  // namespace switchblas::tuner
