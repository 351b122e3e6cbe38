// Problem and device in, plan out. Pure: it needs no GPU and keeps no state between calls.
// Order of choice: forced kernel, user table, shipped row, then neighbours and the cost model.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/kernel_spec.hpp"
#include "core/plan.hpp"
#include "core/scratch_layout.hpp"
#include "heuristics/plan_search.hpp"
#include "heuristics/table.hpp"

namespace switchblas {

enum class Source : uint8_t { forced, userTable, shippedTable, neighbour, model };

// "forced", "user_table", "table", "neighbour" or "model".
std::string_view nameOf(Source source);

// Why cuBLAS, where it is present and allowed, should get the call instead.
enum class Advice : uint8_t {
  serve,
  cublasMeasuredFaster,
  architectureNotTuned,
  onlySlowKernelIsAccurate,
};

// The reason in words for the user; empty for `serve`.
const char* wordsFor(Advice advice);

struct Choice {
  Plan plan;  // always legal, whatever the advice
  ScratchLayout scratch;
  Source source = Source::model;
  Advice advice = Advice::serve;
};

struct SelectorOptions {
  std::optional<int> forcedKernel;  // used where it is legal
  std::shared_ptr<const Table> userTable;
  // Told once about each kind of table row that is skipped, and about a table that does not apply.
  std::function<void(const std::string&)> warn;
  std::span<const Table> shipped = shippedTables();
  // Every problem is Invariance::acrossCalls, and cuBLAS is never advised.
  bool batchInvariant = false;
};

// Safe to share among threads.
class Selector {
 public:
  Selector(std::span<const KernelSpec> specs, DeviceInfo device, SelectorOptions options = {});
  ~Selector();

  // Empty only if the catalogue has no kernel for the input type or the architecture, or if no
  // batch-invariant plan is legal.
  std::optional<Choice> choose(Problem problem) const;

  // The `count` legal plans with the shortest predicted times, best first.
  std::vector<Candidate> rank(const Problem& problem, size_t count) const;

 private:
  struct State;
  std::unique_ptr<const State> state_;
};

}  // namespace switchblas
