// Problem and device in, plan out. Pure: it needs no GPU and keeps no state between calls.
// Order of choice: forced kernel, user table, shipped row, a row of the same sizes, the cost model.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "heuristics/plan_search.hpp"
#include "heuristics/table.hpp"
#include "methods/method.hpp"

namespace switchblas {

enum class Source : uint8_t {
  forced,
  userTable,
  shippedTable,
  neighbour,
  model,
  rule,  // the first of its method's plans that is legal
};

// "forced", "user_table", "table", "neighbour", "model" or "rule".
std::string_view nameOf(Source source);

// Why cuBLAS should get the call whatever the times.
enum class Advice : uint8_t { none, architectureNotTuned, onlySlowKernelIsAccurate };

struct Choice : Recipe {
  Source source = Source::model;
  Advice advice = Advice::none;
  float microseconds = 0;  // measured or predicted; 0 if neither
  float slowdown = 0;      // our time over cuBLAS's, measured or forecast; 0 if unknown
  std::optional<int> kernelSideBySide;  // for when several streams call; see side_by_side.hpp
};

// Gives the choice for each problem of a call: the selector itself, or a cache in front of it.
class Chooser {
 public:
  // Empty only if the catalogue has no kernel for the problem or the architecture, or if no
  // batch-invariant plan is legal.
  virtual std::optional<Choice> choose(const Problem& problem) const = 0;
  virtual const DeviceInfo& device() const = 0;
  virtual bool isBatchInvariant() const = 0;

 protected:
  ~Chooser() = default;
};

struct SelectorOptions {
  std::optional<int> forcedKernel;  // used where it is legal
  std::shared_ptr<const Table> userTable;
  // Told once about each kind of table row that is skipped, and about a table that does not apply.
  std::function<void(const std::string&)> warn;
  std::span<const Table> shipped = shippedTables();
  std::shared_ptr<const Table> calibrated;  // takes the place of a shipped table that is missing
  // Every problem is Invariance::acrossCalls, and cuBLAS is never advised.
  bool batchInvariant = false;
  bool withoutPairs = false;     // neither FP32 nor TF32 takes the f16_pair method
  bool withoutResidues = false;  // FP64 does not take the int8_residues method
};

// Safe to share among threads.
class Selector final : public Chooser {
 public:
  Selector(std::span<const KernelSpec> specs, DeviceInfo device, SelectorOptions options = {});
  ~Selector();

  std::optional<Choice> choose(const Problem& problem) const override;
  const DeviceInfo& device() const override;
  bool isBatchInvariant() const override;

  // The row that measured the plan of a choice from a table. Null for any other choice.
  const TableRow* rowOf(const Problem& problem, const Choice& choice) const;

  // The `count` legal plans with the shortest predicted times, best first.
  std::vector<Candidate> rank(const Problem& problem, size_t count) const;

 private:
  struct State;
  std::unique_ptr<const State> state_;
};

}  // namespace switchblas
