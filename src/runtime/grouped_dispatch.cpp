#include "runtime/grouped_dispatch.hpp"

#include <algorithm>
#include <map>

#include "core/own_transpose.hpp"
#include "kernels/grouped/grouped.hpp"
#include "runtime/device.hpp"
#include "runtime/memory/scratch.hpp"
#include "runtime/refusals.hpp"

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
  return device.codeSm() == 90 && sizeOf(p.input) == 2 && p.precision != Precision::native &&
         !pinsThePlan(settings) && grouped::fitsTables(groups);
}

constexpr const char* kGroupsAreSlowerReason = "grouped, where cuBLAS is expected to be faster";

// A grouped call on its way.
struct GroupedCall {
  Groups groups;
  cudaStream_t stream = nullptr;
  Workspace workspace;
  bool staysHere = false;  // is never forwarded for speed
};

// Empty if the kernel cannot take the call.
std::optional<Outcome> runInOneLaunch(GroupedCall& call, const DeviceInfo& device,
                                      const Switchboard& board) {
  if constexpr (grouped::kIsBuilt) {
    const Groups groups = call.groups;
    if (!suitsOneLaunch(groups, device, board.settings())) return std::nullopt;
    const Problem& p = groups.front().problem;
    const bool wins = call.staysHere || oneLaunchBeatsCublas(groups, device);
    if (auto declined = board.declination(p, device, wins ? nullptr : kGroupsAreSlowerReason)) {
      return declined;
    }

    const std::vector<grouped::GroupTable> tables = grouped::tablesOf(groups);
    int64_t bytes = 0;
    for (const auto& table : tables) bytes = std::max(bytes, grouped::scratchBytesOf(table));
    if (bytes > p.scratchLimit) return std::nullopt;
    const Scratch scratch(bytes, call.workspace, call.stream, device);
    if (!scratch.isAvailable()) {
      call.staysHere |= scratch.isForGraph();
      return std::nullopt;
    }

    RunResult result;
    for (size_t i = 0; i < tables.size() && result.error == cudaSuccess; ++i) {
      const Execution execution{device, call.stream, scratch.data()};
      result = {grouped::launchTable(tables[i], p.input, p.output, execution), i > 0};
    }
    if (!wasRefused(result)) return afterLaunch({.kernel = grouped::kKernelName}, result);
  }
  return std::nullopt;
}

// Whether two groups could hold equal rows, and yet get plans that add in different orders.
bool mixesShapesOfOneDepth(Groups groups) {
  std::map<int64_t, Problem> byDepth;
  return std::ranges::any_of(groups, [&](const Group& group) {
    return byDepth.try_emplace(group.problem.k, group.problem).first->second != group.problem;
  });
}

// The outcome is that of the first group.
Outcome runGroupByGroup(const GroupedCall& call, const DeviceInfo& device, ThreadState& thread) {
  const Groups groups = call.groups;
  const bool wins = call.staysHere || separateLaunchesBeatCublas(groups);
  const std::optional<Outcome> declined = thread.board->declination(
      groups.front().problem, device, wins ? nullptr : kGroupsAreSlowerReason);
  if (declined && !thread.board->settings().batchInvariant) return *declined;

  const bool needsOneOrder =
      mixesShapesOfOneDepth(groups) && !pinsThePlan(thread.board->settings());
  const auto runGroup = [&](const Group& group) {
    Call part{group.problem, group.operands, call.stream, call.workspace, /*isPart=*/true};
    if (needsOneOrder) part.problem.invariance = Invariance::acrossGroups;
    return dispatch(part, thread);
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
  const DeviceInfo* const device = enterDevice();
  if (device == nullptr) return Outcome::declined(kNoGpuReason);
  const bool hasOwnTranspose = std::ranges::any_of(
      groups, [](const Group& group) { return needsOurSymmetry(group.problem, group.operands); });
  GroupedCall call{groups, stream, workspace, thread.cublasRefused || hasOwnTranspose};
  const std::optional<Outcome> outcome = runInOneLaunch(call, *device, *thread.board);
  return outcome ? *outcome : runGroupByGroup(call, *device, thread);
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
