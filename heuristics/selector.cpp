#include "heuristics/selector.hpp"

#include <algorithm>
#include <unordered_map>

#include "core/legality.hpp"
#include "heuristics/accuracy_rules.hpp"
#include "heuristics/sum_order.hpp"

namespace switchblas {
namespace {

constexpr std::array<std::string_view, 5> kSourceNames{"forced", "user_table", "table", "neighbour",
                                                       "model"};

// A smaller gap is within the noise of the tuner's timings.
constexpr float kClearlySlower = 1.07F;

Advice adviceFor(float slowdown) {
  return slowdown > kClearlySlower ? Advice::cublasMeasuredFaster : Advice::serve;
}

using Warn = std::function<void(const std::string&)>;

// A table, with its kernel names looked up in the catalogue.
class BoundTable {
 public:
  BoundTable(const Table* table, std::span<const KernelSpec> specs, const DeviceInfo& device)
      : table_(table), specs_(specs), device_(device) {
    if (table == nullptr) return;
    std::unordered_map<std::string_view, int> indices;
    for (const KernelSpec& spec : specs)
      indices[spec.name] = static_cast<int>(&spec - specs.data());
    for (const std::string& name : table->kernels) {
      const auto found = indices.find(name);
      kernels_.push_back(found == indices.end() ? -1 : found->second);
    }
  }

  const Table* table() const { return table_; }

  // Of the rows whose plan is legal, the one measured under the same scratch limit, else the one
  // that had the most scratch.
  const TableRow* rowFor(const Problem& problem) const {
    if (table_ == nullptr) return nullptr;
    const TableRow* chosen = nullptr;
    for (const TableRow& row : table_->rowsFor(problem)) {
      const bool better = chosen == nullptr || row.problem == asFiled(problem);
      if (better && whyUnusable(row, problem).empty()) chosen = &row;
    }
    return chosen;
  }

  Plan planOf(const TableRow& row) const {
    Plan plan = row.plan;
    plan.kernel = kernels_[static_cast<size_t>(plan.kernel)];
    return plan;
  }

  // The row's time over cuBLAS's; 1 if that says nothing about this card.
  float slowdownOf(const TableRow& row) const {
    const bool sameCard = table_->device.smCount == device_.smCount;
    return row.cublasMicroseconds > 0 && sameCard ? row.microseconds / row.cublasMicroseconds : 1;
  }

  // Adds the usable rows to `neighbours`, and reports the others in one warning.
  void index(Neighbours& neighbours, const Warn& warn) const {
    if (table_ == nullptr) return;
    size_t skipped = 0;
    std::string example;
    for (const TableRow& row : table_->rows) {
      const std::string_view why = whyUnusable(row, row.problem);
      if (why.empty()) {
        neighbours.add(row.problem, planOf(row), slowdownOf(row));
      } else if (skipped++ == 0) {
        example = toString(row.problem) + " names " +
                  table_->kernels[static_cast<size_t>(row.plan.kernel)] + " (" + std::string(why) +
                  ")";
      }
    }
    if (skipped == 0 || !warn) return;
    warn("skipping " + std::to_string(skipped) + " of the table's " +
         std::to_string(table_->rows.size()) +
         " rows for an unknown or illegal kernel: " + example);
  }

 private:
  std::string_view whyUnusable(const TableRow& row, const Problem& problem) const {
    const Plan plan = planOf(row);
    if (plan.kernel < 0) return "unknown kernel";
    return whyPlanIsIllegal(specs_[static_cast<size_t>(plan.kernel)], plan, problem, device_);
  }

  const Table* table_;
  std::span<const KernelSpec> specs_;
  const DeviceInfo& device_;
  std::vector<int> kernels_;  // -1 for an unknown name
};

const Table* userTableFor(const SelectorOptions& options, const DeviceInfo& device) {
  const Table* table = options.userTable.get();
  if (table == nullptr || table->device.sm == device.sm) return table;
  if (options.warn) {
    options.warn("ignoring the table, which was tuned on sm_" + std::to_string(table->device.sm) +
                 ": " + device.name + " is sm_" + std::to_string(device.sm));
  }
  return nullptr;
}

// A ranker corrects the constants that it was trained on, so both come from one table.
PlanSearch searchOf(std::span<const KernelSpec> specs, const DeviceInfo& device, const Table* user,
                    const Table* shipped) {
  const Table* const table = user != nullptr && !user->constants.empty() ? user : shipped;
  if (table == nullptr) return {specs, device, {}};
  return {specs, device, table->constants, table->ranker};
}

}  // namespace

std::string_view nameOf(Source source) { return kSourceNames.at(static_cast<size_t>(source)); }

const char* wordsFor(Advice advice) {
  constexpr std::array kWords{"", "cuBLAS measured faster",
                              "no table for this GPU (see `switchblas tune`)",
                              "no fast kernel is as accurate as cuBLAS"};
  return kWords.at(static_cast<size_t>(advice));
}

struct Selector::State {
  State(std::span<const KernelSpec> allSpecs, DeviceInfo info, SelectorOptions given)
      : specs(allSpecs),
        device(std::move(info)),
        options(std::move(given)),
        user(userTableFor(options, device), specs, device),
        shipped(tableFor(options.shipped, device), specs, device),
        search(searchOf(specs, device, user.table(), shipped.table())),
        neighbours(specs) {
    user.index(neighbours, options.warn);
    // A build of only some kernel families lacks kernels of the shipped table, which is no fault.
    shipped.index(neighbours, {});
  }

  const KernelSpec& specOf(const Plan& plan) const {
    return specs[static_cast<size_t>(plan.kernel)];
  }

  bool isTuned() const { return user.table() != nullptr || shipped.table() != nullptr; }

  bool isAccurate(const Plan& plan, const Problem& problem) const {
    return isAccurateEnough(specOf(plan), plan, problem);
  }

  Choice choiceOf(const Problem& problem, const Plan& plan, Source source, Advice advice) const {
    return {plan, layOutScratch(problem, specOf(plan), plan).value(), source, advice};
  }

  std::optional<Choice> forced(const Problem& problem) const {
    if (!options.forcedKernel) return std::nullopt;
    const auto isForced = [this](const Plan& plan) { return plan.kernel == options.forcedKernel; };
    const std::optional<Plan> plan = search.best(problem, {}, isForced);
    if (!plan) return std::nullopt;
    return choiceOf(problem, *plan, Source::forced, Advice::serve);
  }

  std::optional<Choice> measured(const Problem& problem, const BoundTable& table,
                                 Source source) const {
    const TableRow* row = table.rowFor(problem);
    if (row == nullptr) return std::nullopt;
    return choiceOf(problem, table.planOf(*row), source, adviceFor(table.slowdownOf(*row)));
  }

  // The user's row comes before the shipped one.
  std::optional<Choice> measured(const Problem& problem) const {
    const std::optional<Choice> own = measured(problem, user, Source::userTable);
    return own ? own : measured(problem, shipped, Source::shippedTable);
  }

  std::optional<Choice> predicted(const Problem& problem) const {
    const Votes votes = neighbours.votesFor(problem);
    const std::optional<Plan> plan = search.best(problem, votes);
    if (!plan) return std::nullopt;
    const bool voted = std::ranges::any_of(votes, [&plan](const Vote& vote) {
      return vote.bonus > 0 && vote.plan.kernel == plan->kernel;
    });
    return choiceOf(problem, *plan, voted ? Source::neighbour : Source::model,
                    adviceOn(*plan, problem, votes));
  }

  Advice adviceOn(const Plan& plan, const Problem& problem, const Votes& votes) const {
    if (!isTuned()) return Advice::architectureNotTuned;
    const auto isAny = [](const Plan&) { return true; };
    const bool lostFasterPlan = specOf(plan).universal && problem.k > 0 &&
                                !isAccurate(search.best(problem, votes, isAny).value(), problem);
    return lostFasterPlan ? Advice::onlySlowKernelIsAccurate : adviceFor(expectedSlowdown(votes));
  }

  std::optional<Choice> usual(const Problem& problem) const {
    if (auto choice = forced(problem)) return choice;
    const std::optional<Choice> ofRow = measured(problem);
    if (ofRow && isAccurate(ofRow->plan, problem)) return ofRow;
    std::optional<Choice> choice = predicted(problem);
    // A row from before the accuracy rules still counts, with the best plan that keeps them.
    if (ofRow && choice) choice->source = ofRow->source;
    return choice;
  }

  // The same order of choice, but neighbours have no vote, because most of their plans split k.
  std::optional<Choice> invariant(const Problem& problem) const {
    const PlanSearch::Filter accept = invariantPlans(specs, problem, device);
    const auto isForced = [&](const Plan& plan) {
      return plan.kernel == options.forcedKernel && accept(plan);
    };
    // What one caller asks for, cuBLAS grants too, so it keeps the calls of an untuned GPU.
    const bool serves = options.batchInvariant || isTuned();
    const Advice advice = serves ? Advice::serve : Advice::architectureNotTuned;
    const auto bestOf = [&](const PlanSearch::Filter& filter, Source source) {
      const std::optional<Plan> plan = search.best(problem, {}, filter);
      return plan ? std::optional(choiceOf(problem, *plan, source, advice)) : std::nullopt;
    };
    for (const std::optional<Choice>& choice :
         {options.forcedKernel ? bestOf(isForced, Source::forced) : std::nullopt,
          measured(problem, user, Source::userTable),
          measured(problem, shipped, Source::shippedTable)}) {
      if (choice && accept(choice->plan))
        return Choice{choice->plan, choice->scratch, choice->source};
    }
    return bestOf(accept, Source::model);
  }

  std::span<const KernelSpec> specs;
  DeviceInfo device;
  SelectorOptions options;
  BoundTable user;
  BoundTable shipped;
  PlanSearch search;
  Neighbours neighbours;
};

Selector::Selector(std::span<const KernelSpec> specs, DeviceInfo device, SelectorOptions options)
    : state_(std::make_unique<const State>(specs, std::move(device), std::move(options))) {}

Selector::~Selector() = default;

std::optional<Choice> Selector::choose(Problem problem) const {
  const State& state = *state_;
  if (state.options.batchInvariant) problem.invariance = Invariance::acrossCalls;
  if (problem.invariance == Invariance::withinProduct) return state.usual(problem);
  const std::optional<Choice> choice = state.invariant(problem);
  // Without memory for copies a group must still run, since those before it have.
  return choice || problem.invariance == Invariance::acrossCalls ? choice : state.usual(problem);
}

std::vector<Candidate> Selector::rank(const Problem& problem, size_t count) const {
  std::vector<Candidate> candidates = state_->search.all(problem);
  candidates.resize(std::min(count, candidates.size()));
  return candidates;
}

}  // namespace switchblas
