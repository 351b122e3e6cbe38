#include "runtime/grouped_dispatch.hpp"

#include <algorithm>

#include "kernels/grouped/grouped.hpp"
#include "runtime/device.hpp"
#include "runtime/memory/scratch.hpp"

namespace switchblas {
namespace {

using Groups = std::span<const Group>;

double flopsOf(Groups groups) {
  double flops = 0;
  for (const Group& group : groups) flops += flopsOf(group.problem);
  return flops;
}

// The tiles are tall and k is never split, so the groups must fill most of them, and most SMs.
bool oneLaunchBeatsCublas(Groups groups, const DeviceInfo& device) {
  double tiles = 0;
  double filled = 0;
  for (const auto& [p, operands] : groups) {
    const auto strips = static_cast<double>(ceilDiv(p.n, grouped::kMaxWidth) * p.batch);
    tiles += strips * static_cast<double>(ceilDiv(p.m, grouped::kTileRows));
    filled += strips * static_cast<double>(p.m) / grouped::kTileRows;
  }
  return filled >= 0.7 * tiles && 3 * tiles >= device.smCount;
}

// Only the FP32 split gains enough to pay for launches that each leave some SMs idle.
bool separateLaunchesBeatCublas(Groups groups) {
  const Problem& p = groups.front().problem;
  const bool splits = p.input == DataType::f32 && p.precision == Precision::standard;
  return splits && flopsOf(groups) >= 4e9 * static_cast<double>(groups.size());
}

bool suitsOneLaunch(Groups groups, const DeviceInfo& device, const Settings& settings) {
  const Problem& p = groups.front().problem;
  return device.sm == 90 && sizeOf(p.input) == 2 && p.precision != Precision::native &&
         !pinsThePlan(settings) && grouped::fitsTables(groups);
}

constexpr const char* kGroupsAreSlowerReason = "grouped, where cuBLAS is expected to be faster";

// Empty if the kernel cannot take the call.
std::optional<Outcome> runInOneLaunch(Groups groups, cudaStream_t stream, Workspace workspace,
                                      const DeviceInfo& device, const Switchboard& board) {
  if constexpr (grouped::kIsBuilt) {
    if (!suitsOneLaunch(groups, device, board.settings())) return std::nullopt;
    const char* const why = board.whyCublasIsPreferred(
        device, oneLaunchBeatsCublas(groups, device) ? nullptr : kGroupsAreSlowerReason);
    if (why != nullptr) return Outcome::declined(why);

    const Problem& p = groups.front().problem;
    const std::vector<grouped::GroupTable> tables = grouped::tablesOf(groups);
    int64_t bytes = 0;
    for (const auto& table : tables) bytes = std::max(bytes, grouped::scratchBytesOf(table));
    if (bytes > p.scratchLimit) return std::nullopt;
    const Scratch scratch(bytes, workspace, stream, device);
    if (!scratch.isAvailable()) return std::nullopt;
    cudaError_t error = cudaSuccess;
    for (size_t i = 0; i < tables.size() && error == cudaSuccess; ++i) {
      error = grouped::launchTable(tables[i], p.input, p.output, {device, stream, scratch.data()});
    }
    return afterLaunch({.kernel = grouped::kKernelName}, error);
  }
  return std::nullopt;
}

// The outcome is that of the first group.
Outcome runGroupByGroup(Groups groups, cudaStream_t stream, Workspace workspace,
                        const DeviceInfo& device, ThreadState& thread) {
  const char* const why = thread.board->whyCublasIsPreferred(
      device, separateLaunchesBeatCublas(groups) ? nullptr : kGroupsAreSlowerReason);
  if (why != nullptr && !thread.board->settings().batchInvariant) return Outcome::declined(why);
  const auto runGroup = [&](const Group& group) {
    Call call{group.problem, group.operands, stream, workspace, /*isPart=*/true};
    return dispatch(call, thread);
  };
  const Outcome first = runGroup(groups.front());
  if (first.fate != Fate::served) return first;
  for (const Group& group : groups.subspan(1)) {
    // C has changed, so it is too late for cuBLAS.
    if (const Outcome outcome = runGroup(group); outcome.fate != Fate::served) {
      return Outcome::failed(CUBLAS_STATUS_EXECUTION_FAILED, outcome.reason);
    }
  }
  return first;
}

Outcome runGroups(Groups groups, cudaStream_t stream, Workspace workspace, ThreadState& thread) {
  const DeviceInfo* const device = currentDevice();
  if (device == nullptr) return Outcome::declined(kNoGpuReason);
  const std::optional<Outcome> outcome =
      runInOneLaunch(groups, stream, workspace, *device, *thread.board);
  return outcome ? *outcome : runGroupByGroup(groups, stream, workspace, *device, thread);
}

}  // namespace

Outcome dispatchGrouped(std::vector<Group> groups, cudaStream_t stream, Workspace workspace,
                        ThreadState& thread) {
  for (auto& [problem, operands] : groups) {
    if (problem.k == 0 || operands.alpha.value == 0) {
      problem.k = 0;
      operands.alpha = {};
    } else if (operands.a.data == nullptr || operands.b.data == nullptr) {
      return Outcome::invalid("A or B is null");
    }
  }
  std::erase_if(groups, [](const Group& group) {
    return group.problem.k == 0 && group.operands.beta.value == 1;
  });
  if (groups.empty()) return Outcome::nothingToDo();
  // The largest group stands for the call in the log.
  std::iter_swap(groups.begin(), std::ranges::max_element(groups, {}, [](const Group& group) {
                   return flopsOf(group.problem);
                 }));

  Outcome outcome = runGroups(groups, stream, workspace, thread);
  outcome.form = Form::grouped;
  outcome.problem = groups.front().problem;
  outcome.flops = flopsOf(groups);
  if (outcome.fate == Fate::served && thread.board->settings().verifies) {
    outcome.verdict = Verdict::unchecked;
  }
  return outcome;
}

}  // namespace switchblas
