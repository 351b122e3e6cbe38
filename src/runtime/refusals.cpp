#include "runtime/refusals.hpp"

#include <atomic>
#include <mutex>
#include <set>
#include <tuple>

#include "runtime/device.hpp"
#include "runtime/immortal.hpp"

namespace switchblas {
namespace {

// Forgetting costs no more than a failed launch.
constexpr size_t kMaxRemembered = 4096;

// Context, kernel, and the blocks of a cluster that share k.
using Key = std::tuple<std::optional<uint64_t>, int, int>;

struct Refusals {
  std::mutex mutex;
  std::set<Key> keys;
};

// Spares the usual program the lock and the driver's queries.
constinit std::atomic<bool> anyRefused = false;

Key keyOf(const Plan& plan, cudaStream_t stream) {
  return {contextOf(stream), plan.kernel, plan.reduction == Reduction::cluster ? plan.splitK : 1};
}

bool lacksRoom(cudaError_t error) {
  return error == cudaErrorInvalidClusterSize || error == cudaErrorLaunchOutOfResources;
}

}  // namespace

bool wasRefused(const RunResult& result) {
  const cudaError_t error = result.error;
  return !result.changedD &&
         (lacksRoom(error) || error == cudaErrorInvalidConfiguration ||
          error == cudaErrorInvalidValue || error == cudaErrorMemoryAllocation ||
          error == cudaErrorNoKernelImageForDevice || error == cudaErrorUnsupportedPtxVersion);
}

void noteRefusal(const Plan& plan, cudaStream_t stream, cudaError_t error) {
  if (!lacksRoom(error)) return;
  const Key key = keyOf(plan, stream);
  Refusals& refusals = immortal<Refusals>();
  const std::lock_guard lock(refusals.mutex);
  if (refusals.keys.size() == kMaxRemembered) refusals.keys.clear();
  refusals.keys.insert(key);
  anyRefused = true;
}

bool isKnownToBeRefused(const Plan& plan, cudaStream_t stream) {
  if (!anyRefused.load(std::memory_order_relaxed)) return false;
  const Key key = keyOf(plan, stream);
  Refusals& refusals = immortal<Refusals>();
  const std::lock_guard lock(refusals.mutex);
  return refusals.keys.contains(key);
}

}  // namespace switchblas
