#include "heuristics/selector.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/typical_call.hpp"
#include "heuristics/bound_table.hpp"
#include "heuristics/repertoire.hpp"
#include "heuristics/side_by_side.hpp"
#include "heuristics/sum_order.hpp"
#include "heuristics/tally.hpp"
#include "methods/methods.hpp"

namespace switchblas {
namespace {

constexpr std::array<std::string_view, 6> kSourceNames{"forced",    "user_table", "table",
                                                       "neighbour", "model",      "rule"};

const Table* userTableFor(const SelectorOptions& options, const DeviceInfo& device) {
  const Table* table = options.userTable.get();
  if (table == nullptr || table->device.sm == device.sm) return table;
  if (options.warn) {
    options.warn(fmt::format("ignoring the table, which was tuned on sm_{}: {} is sm_{}",
                             table->device.sm, device.name, device.sm));
  }
  return nullptr;
}

const Table* cardTableFor(const SelectorOptions& options, const DeviceInfo& device) {
  const Table* const shipped = tableFor(options.shipped, device);
  return shipped != nullptr ? shipped : options.calibrated.get();
}

// The networks build on the constants that they were trained on, so all come from one table.
const Table& modelOf(const Table* user, const Table* shipped) {
  static const auto* const none = new Table;  // never destroyed: exit handlers may still call
  if (user != nullptr && !user->constants.empty()) return *user;
  return shipped != nullptr ? *shipped : *none;
}

Plan byProducts(MethodId method) { return {.kernel = kByProducts, .method = method}; }

Plan byProducts(const Problem& problem) { return byProducts(methodFor(problem.form)); }

}  // namespace

std::string_view nameOf(Source source) { return kSourceNames.at(static_cast<size_t>(source)); }

struct Selector::State {
  State(const Chooser& owner, std::span<const KernelSpec> allSpecs, DeviceInfo info,
        SelectorOptions given)
      : forProducts(owner),
        specs(allSpecs),
        device(std::move(info)),
        options(std::move(given)),
        user(userTableFor(options, device), specs, device, BoundTable::PlansServe::anyCard),
        shipped(cardTableFor(options, device), specs, device, BoundTable::PlansServe::sameSmCount),
        model(modelOf(user.table(), shipped.table())),
        repertoire(specs, device, options, {user.table(), shipped.table()}),
        search(specs, device, model.constants, model.ranker,
               [this](const KernelSpec& spec) { return repertoire.isLeftOut(spec); }),
        neighbours(specs) {
    user.index(neighbours, options.warn);
    // A build of only some kernel families lacks kernels of the shipped table, which is no fault.
    shipped.index(neighbours, {});
    // Special calls win or lose by more than cards of one architecture differ.
    if (const Table* const own = tableFor(options.shipped, device)) {
      for (const Table& other : options.shipped) {
        if (&other == own || other.device.sm != device.sm) continue;
        BoundTable(&other, specs, device, BoundTable::PlansServe::anyCard).lend(neighbours, *own);
      }
    }
    for (const KernelSpec& spec : specs) {
      if (!spec.isOneStepOfMany() || repertoire.isLeftOut(spec)) continue;
      compositePlans.push_back(
          {.kernel = static_cast<int>(&spec - specs.data()), .method = methodOf(spec)});
    }
  }

  bool isTuned() const { return user.table() != nullptr || shipped.table() != nullptr; }

  Choice choiceOf(const Problem& problem, const Candidate& candidate, Source source) const {
    return {recipeOf(specs, candidate.plan, problem), source, Advice::none,
            static_cast<float>(candidate.microseconds)};
  }

  std::optional<Choice> best(const Problem& problem, Source source,
                             const PlanSearch::Filter& accept = {}) const {
    const std::optional<Candidate> found = search.best(problem, accept);
    if (!found || !repertoire.isLegal(found->plan, problem)) return std::nullopt;
    return choiceOf(problem, *found, source);
  }

  // With all its passes and products; empty if one of those has no plan.
  std::optional<double> timeOf(const Problem& problem, const Choice& choice) const {
    const Tally tally(TypicalCall(problem).call(), choice, forProducts);
    return tally.isComplete() ? std::optional(tally.microseconds()) : std::nullopt;
  }

  // The legal plans that the search does not know, since no one kernel sets their time.
  std::vector<Candidate> composites(const Problem& problem) const {
    std::vector<Candidate> candidates;
    for (const Plan& plan : compositePlans) {
      if (!repertoire.isLegal(plan, problem)) continue;
      if (const auto time = timeOf(problem, {recipeOf(specs, plan, problem)})) {
        candidates.push_back({plan, *time});
      }
    }
    std::ranges::stable_sort(candidates, {}, &Candidate::microseconds);
    return candidates;
  }

  // For a choice that no row has raced against them.
  Choice orFasterComposite(const Problem& problem, const Choice& choice) const {
    constexpr double kClearGain = 0.95;
    const std::vector<Candidate> rivals = composites(problem);
    if (rivals.empty() || rivals.front().plan == choice.plan) return choice;
    const std::optional<double> time = timeOf(problem, choice);
    if (!time || rivals.front().microseconds > kClearGain * *time) return choice;
    Choice faster = choiceOf(problem, rivals.front(), Source::model);
    faster.slowdown = choice.slowdown * static_cast<float>(rivals.front().microseconds / *time);
    return faster;
  }

  std::optional<Choice> forced(const Problem& problem, const PlanSearch::Filter& accept) const {
    if (!options.forcedKernel) return std::nullopt;
    for (const Plan& plan : compositePlans) {
      if (plan.kernel == options.forcedKernel && !accept && repertoire.isLegal(plan, problem)) {
        return choiceOf(problem, {plan}, Source::forced);
      }
    }
    return best(problem, Source::forced, [&](const Plan& plan) {
      return plan.kernel == options.forcedKernel && (!accept || accept(plan));
    });
  }

  const BoundTable& tableOf(Source source) const {
    return source == Source::userTable ? user : shipped;
  }

  bool canForecast(const Problem& problem) const {
    return !isSpecial(problem) && !model.forecaster.empty() &&
           model.device.smCount == device.smCount;
  }

  std::optional<Choice> measured(const Problem& problem, Source source) const {
    const BoundTable& table = tableOf(source);
    const TableRow* row = table.rowFor(problem);
    if (row == nullptr) return std::nullopt;
    const Plan plan = table.planOf(*row);
    if (repertoire.isSlowed(plan, problem) && !repertoire.isSlowed(plan, row->problem))
      return std::nullopt;
    // Half of a bare product goes straight to D, and half of any other through scratch.
    const bool addsEpilogue =
        problem.readsC != row->problem.readsC || problem.epilogue != row->problem.epilogue;
    if (problem.operation == Operation::gram && addsEpilogue) return std::nullopt;
    Choice choice = choiceOf(problem, {plan, row->microseconds}, source);
    choice.slowdown = table.slowdownOf(*row);
    // The bare product's row says little about cuBLAS with beta.
    if (problem.readsC && !row->problem.readsC && source == Source::shippedTable &&
        canForecast(problem) && std::ranges::count(compositePlans, plan) == 0) {
      choice.slowdown =
          std::max(choice.slowdown, search.slowdown(choice.plan, problem, model.forecaster));
    }
    return choice;
  }

  // A universal kernel is slow, so it comes after the method's products. So does any other if a
  // kernel is forced, since that is meant for them.
  std::optional<Choice> modelled(const Problem& problem) const {
    if (!isGemm(problem.operation)) {
      const std::vector<Candidate> plans = composites(problem);
      if (plans.empty()) return std::nullopt;
      return choiceOf(problem, plans.front(), Source::rule);
    }
    const Source source = problem.form == Form::real ? Source::model : Source::rule;
    const std::optional<Choice> own = best(problem, source);
    if (!repertoire.isLegal(byProducts(problem), problem)) return own;
    const Choice products = choiceOf(problem, {byProducts(problem)}, source);
    if (!own || own->spec->universal || options.forcedKernel) return products;
    const bool isFaster = problem.form == Form::complex &&
                          timeOf(problem, products).value_or(INFINITY) < own->microseconds;
    return isFaster ? products : own;
  }

  std::optional<Choice> predicted(const Problem& problem) const {
    const auto [ofSameSizes, slowdown] = neighbours.on(problem);
    const bool borrows = ofSameSizes && std::ranges::count(compositePlans, *ofSameSizes) == 0 &&
                         repertoire.isLegal(*ofSameSizes, problem) &&
                         repertoire.carriesOver(*ofSameSizes, problem) &&
                         !repertoire.isSlowed(*ofSameSizes, problem);
    std::optional<Choice> choice =
        borrows ? choiceOf(problem, {*ofSameSizes, search.microseconds(*ofSameSizes, problem)},
                           Source::neighbour)
                : modelled(problem);
    if (!choice || problem.k == 0) return choice;
    // The rows nearby had all the scratch that their method asked for.
    const bool isCramped = (problem.form != Form::real || !isGemm(problem.operation)) &&
                           problem.scratchLimit < kDefaultScratchLimit;
    if (canForecast(problem)) {
      choice->slowdown = search.slowdown(choice->plan, problem, model.forecaster);
    } else if (!isCramped) {
      choice->slowdown = slowdown;
    }
    const bool isLastResort =
        choice->spec != nullptr && choice->spec->universal && !choice->spec->solves;
    // A calibration times no FP8, for which only the last resort is left on its card.
    const bool isCalibrated = options.calibrated && shipped.table() == options.calibrated.get();
    if (isLastResort && isCalibrated && isFp8(problem.input)) {
      choice->slowdown = std::numeric_limits<float>::max();
    }
    const auto isAny = [](const Plan&) { return true; };
    if (isLastResort && !repertoire.isAccurate(search.best(problem, isAny).value().plan, problem)) {
      choice->advice = Advice::onlySlowKernelIsAccurate;
    }
    return choice;
  }

  std::optional<Choice> measuredOrPredicted(const Problem& problem) const {
    std::optional<Choice> ofRow = measured(problem, Source::userTable);
    if (!ofRow) ofRow = measured(problem, Source::shippedTable);
    if (ofRow && repertoire.carriesOver(ofRow->plan, problem)) return ofRow;
    if (problem.operation == Operation::gram) return measuredOrPredicted(asWholeGemm(problem));
    std::optional<Choice> choice = predicted(problem);
    // A row whose plan does not carry over still counts, with the best plan that may run.
    if (ofRow && choice) choice->source = ofRow->source;
    return choice;
  }

  // Whether the choice won a race of this very problem.
  bool isSettled(const Problem& problem, const Choice& choice) const {
    if (choice.source != Source::userTable && choice.source != Source::shippedTable) return false;
    const TableRow* const row = tableOf(choice.source).rowFor(problem);
    if (row == nullptr || row->problem.scratchLimit != problem.scratchLimit) return false;
    return problem.operation != Operation::gram || row->problem == asFiled(problem);
  }

  std::optional<Choice> usual(const Problem& problem) const {
    if (auto choice = forced(problem, {})) return choice;
    if (options.forcedKernel && problem.form != Form::real) return modelled(problem);
    const std::optional<Choice> choice = measuredOrPredicted(problem);
    if (!choice || !isGemm(problem.operation) || isSettled(problem, *choice)) return choice;
    return orFasterComposite(problem, *choice);
  }

  // The same order of choice among the plans that add alike. Rows say nothing of cuBLAS here, since
  // it was free to split k in them.
  std::optional<Choice> invariant(const Problem& problem) const {
    const PlanSearch::Filter accept = invariantPlans(specs, problem, device);
    if (auto choice = forced(problem, accept)) return choice;
    for (const Source source : {Source::userTable, Source::shippedTable}) {
      std::optional<Choice> choice = measured(problem, source);
      if (!choice || repertoire.isLeftOut(choice->plan) || !accept(choice->plan)) continue;
      choice->slowdown = 0;
      return choice;
    }
    return best(problem, Source::model, accept);
  }

  std::optional<Choice> choose(const Problem& problem) const {
    if (problem.invariance == Invariance::withinProduct || problem.form != Form::real ||
        !isGemm(problem.operation)) {
      return usual(problem);
    }
    const bool isPromised = problem.invariance == Invariance::acrossCalls;
    if (!isPromised && options.forcedKernel) return usual(problem);
    const std::optional<Choice> choice =
        invariant(problem.operation == Operation::gram ? asWholeGemm(problem) : problem);
    // Without memory for copies, groups still run.
    return choice || isPromised ? choice : usual(problem);
  }

  const Chooser& forProducts;
  std::span<const KernelSpec> specs;
  DeviceInfo device;
  SelectorOptions options;
  BoundTable user;
  BoundTable shipped;
  const Table& model;
  Repertoire repertoire;
  PlanSearch search;
  Neighbours neighbours;
  std::vector<Plan> compositePlans{byProducts(MethodId::symmetric)};
};

Selector::Selector(std::span<const KernelSpec> specs, DeviceInfo device, SelectorOptions options)
    : state_(std::make_unique<const State>(*this, specs, std::move(device), std::move(options))) {}

Selector::~Selector() = default;

std::optional<Choice> Selector::choose(const Problem& problem) const {
  const State& state = *state_;
  if (!state.options.batchInvariant) {
    std::optional<Choice> choice = state.choose(problem);
    if (!choice) return choice;
    if (!state.isTuned()) choice->advice = Advice::architectureNotTuned;
    // A kernel that the user named stays.
    if (choice->source != Source::forced && choice->source != Source::userTable) {
      choice->kernelSideBySide = kernelSideBySide(*choice, problem, state.specs, state.device,
                                                  state.repertoire, state.search);
    }
    return choice;
  }
  // The promise is not about these, and no row has timed them with invariant products.
  if (!isGemm(problem.operation)) return state.modelled(problem);
  // Their kernels take no lone token, whose result would then come from cuBLAS.
  if (fp8ModeOf(problem) != Fp8Mode::plain) return std::nullopt;
  Problem promised = problem;
  promised.invariance = Invariance::acrossCalls;
  std::optional<Choice> choice = state.choose(promised);
  if (choice) choice->slowdown = 1;
  return choice;
}

const DeviceInfo& Selector::device() const { return state_->device; }

bool Selector::isBatchInvariant() const { return state_->options.batchInvariant; }

const TableRow* Selector::rowOf(const Problem& problem, const Choice& choice) const {
  if (choice.source != Source::userTable && choice.source != Source::shippedTable) return nullptr;
  const BoundTable& table = state_->tableOf(choice.source);
  const TableRow* const row = table.rowFor(problem);
  return row != nullptr && table.planOf(*row) == choice.plan ? row : nullptr;
}

std::vector<Candidate> Selector::rank(const Problem& problem, size_t count) const {
  std::vector<Candidate> candidates = state_->search.all(problem);
  if (const Plan plan = byProducts(problem); state_->repertoire.isLegal(plan, problem)) {
    if (const auto time = state_->timeOf(problem, {{plan}})) candidates.push_back({plan, *time});
  }
  std::ranges::copy(state_->composites(problem), std::back_inserter(candidates));
  std::ranges::stable_sort(candidates, {}, &Candidate::microseconds);
  candidates.resize(std::min(count, candidates.size()));
  return candidates;
}

}  // namespace switchblas
