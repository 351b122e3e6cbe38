#include "kernels/tma/tile_counters.hpp"

#include <mutex>
#include <unordered_map>

#include "kernels/parts/capture.hpp"

namespace switchblas::tma {
namespace {

// Graphs cannot use these up.
constexpr int kOfStreams = 4096;

struct Owners {
  std::mutex mutex;
  std::unordered_map<unsigned long long, int> ofStream;  // ids are never used again
  int nextOfGraphs = kOfStreams;
};

}  // namespace

int counterFor(cudaStream_t stream) {
  // Never destroyed: exit handlers may still call.
  static auto* const owners = new Owners;
  const bool isCaptured = capturePointOf(stream).has_value();
  unsigned long long id = 0;
  if (!isCaptured && cudaStreamGetId(stream, &id) != cudaSuccess) return kNoCounter;

  const std::lock_guard lock(owners->mutex);
  if (isCaptured) return owners->nextOfGraphs < kTileCounters ? owners->nextOfGraphs++ : kNoCounter;
  const auto taken = static_cast<int>(owners->ofStream.size());
  if (taken == kOfStreams && !owners->ofStream.contains(id)) return kNoCounter;
  return owners->ofStream.try_emplace(id, taken).first->second;
}

}  // namespace switchblas::tma
