#include "api/unsplit_requests.hpp"

#include <array>
#include <atomic>
#include <bit>
#include <mutex>
#include <set>
#include <shared_mutex>
#include <tuple>

#include "runtime/immortal.hpp"

namespace switchblas {
namespace {

// cuBLASLt has far fewer algorithms. To forget an ordinary use only makes it invariant.
constexpr size_t kMaxRemembered = 1 << 14;

using Algorithm = std::array<char, sizeof(cublasLtMatmulAlgo_t)>;
using Use = std::tuple<Algorithm, cublasLtMatmulDesc_t, int64_t, int64_t, int64_t>;

// Callers keep an algorithm and use it for other sizes, so a request goes with the algorithm alone.
struct Requests {
  std::shared_mutex mutex;
  std::set<Algorithm> unsplit;
  std::set<Use> ordinary;  // of those algorithms
};

constinit std::atomic<bool> anyRequest = false;

Use keyOf(const AlgorithmUse& use) {
  return {std::bit_cast<Algorithm>(use.algorithm), use.operation, use.rows, use.columns, use.depth};
}

}  // namespace

void noteUnsplitAlgorithm(const AlgorithmUse& use) {
  const Use key = keyOf(use);
  Requests& requests = immortal<Requests>();
  const std::lock_guard lock(requests.mutex);
  if (requests.unsplit.size() == kMaxRemembered) requests.unsplit.clear();
  requests.unsplit.insert(std::get<Algorithm>(key));
  requests.ordinary.erase(key);
  anyRequest = true;
}

void noteOrdinaryAlgorithm(const AlgorithmUse& use) {
  if (!wasRequestedUnsplit(use)) return;
  Requests& requests = immortal<Requests>();
  const std::lock_guard lock(requests.mutex);
  if (requests.ordinary.size() == kMaxRemembered) requests.ordinary.clear();
  requests.ordinary.insert(keyOf(use));
}

bool anyAlgorithmIsUnsplit() { return anyRequest.load(std::memory_order_acquire); }

bool wasRequestedUnsplit(const AlgorithmUse& use) {
  if (!anyAlgorithmIsUnsplit()) return false;
  const Use key = keyOf(use);
  Requests& requests = immortal<Requests>();
  const std::shared_lock lock(requests.mutex);
  return requests.unsplit.contains(std::get<Algorithm>(key)) && !requests.ordinary.contains(key);
}

}  // namespace switchblas
