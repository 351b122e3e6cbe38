#include "tests/methods/cpu_steps.hpp"

#include <algorithm>
#include <complex>
#include <limits>
#include <random>
#include <stdexcept>

#include "core/normalise.hpp"
#include "heuristics/tally.hpp"
#include "methods/methods.hpp"
#include "tests/methods/cpu_residues.hpp"

namespace switchblas::test {
namespace {

using Number = std::complex<double>;

template <class T = double>
T& at(const Matrix& matrix, const Problem& p, int64_t row, int64_t column, int64_t batch) {
  const T* base = p.pointerArrays ? static_cast<const T* const*>(matrix.data)[batch]
                                  : static_cast<const T*>(matrix.data) + batch * matrix.batchStride;
  return const_cast<T&>(base[matrix.offset + row + column * matrix.ld]);
}

template <class Visit>
void forEach(int64_t rows, int64_t columns, int64_t batches, Visit visit) {
  for (int64_t i = 0; i < rows * columns * batches; ++i) {
    visit(i % rows, i / rows % columns, i / rows / columns);
  }
}

template <class T>
T elementOf(const Matrix& matrix, bool transposed, bool conjugated, const Problem& p,
            Origin place) {
  if (transposed) std::swap(place.row, place.column);
  const T value = at<T>(matrix, p, place.row, place.column, place.batch);
  if constexpr (std::is_same_v<T, Number>) {
    if (conjugated) return std::conj(value);
  }
  return value;
}

template <class T>
T dot(const Problem& p, const Matrix& a, const Matrix& b, Origin place, int64_t first,
      int64_t end) {
  T sum{};
  for (int64_t i = first; i < end; ++i) {
    sum += elementOf<T>(a, transposesA(p.layout), conjugatesA(p.conjugated), p,
                        {place.row, i, place.batch}) *
           elementOf<T>(b, transposesB(p.layout), conjugatesB(p.conjugated), p,
                        {i, place.column, place.batch});
  }
  return sum;
}

void store(const Problem& p, const Operands& o, Origin place, double sum) {
  const auto [row, column, batch] = place;
  double value = o.alpha.value * sum;
  if (o.beta.value != 0) value += o.beta.value * at(o.c, p, row, column, batch);
  if (const auto* bias = static_cast<const double*>(o.bias.data)) {
    value += bias[batch * o.bias.batchStride + (o.bias.perColumn ? column : row)];
  }
  at(o.d, p, row, column, batch) = value;
}

Number numberOf(const ComplexScalar& scalar) { return {scalar.real, scalar.imaginary}; }

void multiplyComplex(const Problem& p, const Matrix& a, const Matrix& b, const Matrix& c,
                     Number alpha, Number beta) {
  forEach(p.m, p.n, p.batch, [&](int64_t row, int64_t column, int64_t batch) {
    auto& element = at<Number>(c, p, row, column, batch);
    element = alpha * dot<Number>(p, a, b, {row, column, batch}, 0, p.k) + beta * element;
  });
}

// Calls `visit(place in D, index in the slot)` for each element of a tile that lies inside D.
template <class Visit>
void forEachOfTile(const GemmArgs& args, const Work& work, Visit visit) {
  const Schedule& schedule = args.schedule;
  forEach(std::min<int64_t>(schedule.tileRows, args.problem.m - work.row),
          std::min<int64_t>(schedule.tileColumns, args.problem.n - work.column), 1,
          [&](int64_t row, int64_t column, int64_t) {
            visit(Origin{work.row + row, work.column + column, work.batch},
                  row + column * schedule.slotRows);
          });
}

double* slotAt(const GemmArgs& args, int64_t slot) {
  return static_cast<double*>(args.partials) +
         slot * args.schedule.slotRows * args.schedule.slotColumns;
}

void run(const Repack& repack) {
  for (const RepackJob& job : {repack.a, repack.b}) {
    forEach(job.stored.rows, job.stored.columns, job.batch,
            [&](int64_t row, int64_t column, int64_t batch) {
              static_cast<double*>(
                  job.target)[row + (column + batch * job.stored.columns) * job.targetLd] =
                  elementOf<double>(job.source, job.transposes, false, repack.panel,
                                    {row, column, batch});
            });
  }
}

double& packedAt(const PackedOperand& packed, int64_t line, int64_t k, int64_t batch) {
  constexpr int kStep = kPackedStepBytes / sizeof(double);
  const int64_t offset =
      packed.stepAt(static_cast<int>(batch), static_cast<int>(k / kStep), static_cast<int>(line));
  return reinterpret_cast<double*>(packed.data + offset)[k % kStep];
}

void run(const PackOperands& pass) {
  const GemmArgs& args = pass.args;
  const Problem& p = args.problem;
  forEach(pass.reusesA ? 0 : p.m, p.k, p.batch, [&](int64_t row, int64_t k, int64_t batch) {
    packedAt(args.packedA, row, k, batch) =
        elementOf<double>(args.operands.a, transposesA(p.layout), false, p, {row, k, batch});
  });
  forEach(p.k, p.n, p.batch, [&](int64_t k, int64_t column, int64_t batch) {
    packedAt(args.packedB, column, k, batch) =
        elementOf<double>(args.operands.b, transposesB(p.layout), false, p, {k, column, batch});
  });
  // Notes that reached into another operand would spoil its values.
  for (const PackedOperand& packed : {args.packedA, args.packedB}) {
    for (int batch = 0; batch < p.batch; ++batch) {
      std::fill(packed.data + packed.noteAt(batch, 0, 0),
                packed.data + packed.noteAt(batch, args.schedule.slices.value(), 0), 1);
    }
  }
}

double dotOfPacked(const GemmArgs& args, Origin place, int64_t first, int64_t end) {
  double sum = 0;
  for (int64_t k = first; k < end; ++k) {
    sum += packedAt(args.packedA, place.row, k, place.batch) *
           packedAt(args.packedB, place.column, k, place.batch);
  }
  return sum;
}

void run(const Reduce& reduce) {
  const GemmArgs& args = reduce.args;
  const int slices = args.schedule.slices.value();
  for (int first = 0; first < args.schedule.workCount; first += slices) {
    forEachOfTile(args, args.schedule.fold(args.schedule.at(first)),
                  [&](Origin place, int64_t index) {
                    double sum = 0;
                    for (int slice = 0; slice < slices; ++slice)
                      sum += slotAt(args, first + slice)[index];
                    store(args.problem, args.operands, place, sum);
                  });
  }
}

void run(const RunResidues& pass) { runResiduesOnCpu(pass.step); }

void run(const ClearAmax& clear) { *clear.amax = 0; }

void run(const Expand& expand) {
  const ComplexPanel& panel = expand.panel;
  const ComplexProduct& part = panel.part;
  const Problem& p = part.problem;
  const auto put = [&](const ComplexCopy& copy, int64_t k, int64_t line, int64_t batch, Number x) {
    double* const matrix = static_cast<double*>(copy.data) + batch * copy.batchStride;
    if (p.pointerArrays) copy.array[batch] = matrix;
    matrix[2 * k + line * copy.ld] = x.real();
    matrix[2 * k + line * copy.ld + 1] = x.imag();
  };
  const Number alpha = part.alpha.isKnownToBeReal() ? 1 : numberOf(part.alpha);
  forEach(p.m, p.k, panel.a.count, [&](int64_t row, int64_t k, int64_t batch) {
    const Number x = alpha * elementOf<Number>(part.a, transposesA(p.layout), part.conjugates.a, p,
                                               {row, k, batch});
    put(panel.a, k, 2 * row, batch, std::conj(x));
    put(panel.a, k, 2 * row + 1, batch, {x.imag(), x.real()});
  });
  forEach(p.k, p.n, panel.b.count, [&](int64_t k, int64_t column, int64_t batch) {
    put(panel.b, k, column, batch,
        elementOf<Number>(part.b, transposesB(p.layout), part.conjugates.b, p, {k, column, batch}));
  });
  if (part.beta.isKnownToBeReal()) return;
  forEach(p.m, p.n, p.batch, [&](int64_t row, int64_t column, int64_t batch) {
    at<Number>(part.c, p, row, column, batch) *= numberOf(part.beta);
  });
}

template <class Visit>
void forEachPair(const ComplexProduct& x, Visit visit) {
  const Problem& p = x.problem;
  forEach(p.m, p.n, p.batch, [&](int64_t row, int64_t column, int64_t batch) {
    visit(at<Number>(x.c, p, row, column, batch), at<Number>(x.c, p, column, row, batch));
  });
}

void run(const CheckSymmetry& check) {
  int& isAsymmetric = *static_cast<int*>(check.flag) = 0;
  if (check.product.beta.isKnownToBe(0)) return;
  forEachPair(check.product, [&](Number x, Number y) { isAsymmetric |= x != y ? 1 : 0; });
}

void run(const Symmetrise& pass) {
  if (*static_cast<int*>(pass.flag) != 0) return;
  forEachPair(pass.product, [](Number& x, Number& y) { x = y = (x + y) / 2.0; });
}

void run(const MultiplyComplex& pass) {
  const ComplexProduct& x = pass.product;
  multiplyComplex(x.problem, x.a, x.b, x.c, numberOf(x.alpha), numberOf(x.beta));
}

void run(const MultiplyGroups& pass) {
  const grouped::GroupTable& table = pass.table;
  std::fill_n(static_cast<char*>(pass.scratch), table.scratchBytes(), 0);
  for (int strip = 0; strip < table.strips; ++strip) {
    const grouped::StripPlace place = table.placeOf(strip);
    const grouped::Product& x = table.entries.at(static_cast<size_t>(place.entry)).product;
    const Problem p{.layout = table.layout, .pointerArrays = true};
    const Operands o{{x.a, x.lda}, {x.b, x.ldb}, {x.c, x.ldc}, {x.c, x.ldc}, {x.alpha}, {x.beta}};
    forEach(x.m, place.columns, 1, [&](int64_t row, int64_t column, int64_t) {
      const Origin element{row, place.column + column, place.matrix};
      store(p, o, element, dot<double>(p, o.a, o.b, element, 0, x.k));
    });
  }
}

void run(const Transpose& pass) {
  const Problem p{.pointerArrays = pass.pointerArrays};
  forEach(pass.ofSource.rows, pass.ofSource.columns, pass.batch,
          [&](int64_t i, int64_t j, int64_t batch) {
            if (pass.elementBytes == sizeof(Number)) {
              at<Number>(pass.target, p, j, i, batch) = at<Number>(pass.source, p, i, j, batch);
            } else if (i > j || !pass.mirrors) {
              at(pass.target, p, j, i, batch) = at(pass.source, p, i, j, batch);
            }
          });
}

// `sumOf(part of the row, part of the column)`.
template <class SumOf>
void finish(const TrianglePanel& panel, Origin place, SumOf sumOf) {
  const Problem& p = panel.whole.problem;
  const Operands& o = panel.whole.operands;
  if (p.form == Form::real) return store(p, o, place, sumOf(0, 0));
  const Number unitOfA(0, conjugatesA(p.conjugated) ? -1 : 1);
  const Number unitOfB(0, conjugatesB(p.conjugated) ? -1 : 1);
  const Number sum =
      sumOf(0, 0) + unitOfA * sumOf(1, 0) + unitOfB * sumOf(0, 1) + unitOfA * unitOfB * sumOf(1, 1);
  auto& c = at<Number>(o.c, p, place.row, place.column, place.batch);
  c = Number(o.alpha.value, panel.imaginaryAlpha) * sum +
      Number(o.beta.value, panel.imaginaryBeta) * c;
  if (p.operation == Operation::syrk && unitOfA != unitOfB && place.row == place.column) c.imag(0);
}

void run(const FinishTriangle& pass) {
  const TrianglePanel& panel = pass.panel;
  const int parts = partsOf(panel.whole.problem);
  forEach(panel.extent.rows, panel.extent.columns, panel.batch,
          [&](int64_t down, int64_t across, int64_t inPanel) {
            const int64_t i = panel.origin.row + down;
            const int64_t j = panel.origin.column + across;
            const int64_t batch = panel.origin.batch + inPanel;
            const auto sumOf = [&](int ofI, int ofJ) {
              return at(panel.sums, {}, parts * down + ofI, parts * across + ofJ, inPanel);
            };
            const bool writesLower = panel.writes(Triangle::lower);
            if (i >= j && writesLower) finish(panel, {i, j, batch}, sumOf);
            if (i >= j + (writesLower ? 1 : 0) && panel.writes(Triangle::upper)) {
              finish(panel, {j, i, batch}, [&](int ofJ, int ofI) { return sumOf(ofI, ofJ); });
            }
          });
}

void run(const Substitute& pass) {
  const DiagonalBlock& block = pass.block;
  const auto in = [](const StridedView& view, int64_t row, int64_t column) -> double& {
    return static_cast<double*>(const_cast<void*>(view.data))[view.at(row, column)];
  };
  forEach(block.size, block.sides, 1, [&](int64_t row, int64_t side, int64_t) {
    double& x = in(block.unknowns, row, side);
    if (block.alpha.value == 0) {
      x = 0;
      return;
    }
    if (block.needsAlpha) x *= block.alpha.value;
    for (int64_t k = 0; k < row; ++k) x -= in(block.triangle, row, k) * in(block.unknowns, k, side);
    if (!block.unitDiagonal) x /= in(block.triangle, row, row);
  });
}

class CpuSteps final : Steps {
 public:
  CpuSteps(const Chooser& chooser, int64_t scratchBytes) : chooser_(chooser) {
    seen.scratchBytes = scratchBytes;
    memory_.resize(static_cast<size_t>(scratchBytes) / sizeof(double) + kGuard, kUnwritten);
  }

  void expandInScratch(const Call& call, const Recipe& recipe) {
    const int64_t heldBefore = heldBytes_;
    expand(call, recipe, *this);
    heldBytes_ = heldBefore;
  }

  bool keptWithinScratch() const {
    return std::all_of(memory_.end() - kGuard, memory_.end(),
                       [](double x) { return std::isnan(x); });
  }

  CpuRun seen;

 private:
  static constexpr int kGuard = 1024;
  static constexpr double kUnwritten = std::numeric_limits<double>::quiet_NaN();

  void* scratch(int64_t bytes) override {
    heldBytes_ += bytes;
    if (heldBytes_ > seen.scratchBytes) throw std::runtime_error("more scratch than was tallied");
    return reinterpret_cast<char*>(memory_.data()) + heldBytes_ - bytes;
  }

  void pass(const Pass& pass) override {
    std::visit([](const auto& each) { run(each); }, pass);
  }

  void kernel(const Plan& plan, const GemmArgs& args) override {
    ++seen.kernels;
    const KernelSpec& spec = specsForDoubles()[static_cast<size_t>(plan.kernel)];
    if (!hasSchedule(spec)) return multiplyByDefinition({args.problem, args.operands});
    // A repacked operand has left its pointer array behind.
    Problem ofInputs = args.problem;
    ofInputs.pointerArrays = false;
    for (int index = 0; index < args.schedule.workCount; ++index) {
      const Work work = args.schedule.fold(args.schedule.at(index));
      const int64_t first = int64_t{work.firstStep} * spec.tile.k;
      const int64_t end = std::min(args.problem.k, first + int64_t{work.steps} * spec.tile.k);
      forEachOfTile(args, work, [&](Origin place, int64_t inSlot) {
        const double sum =
            isPacked(spec.arithmetic)
                ? dotOfPacked(args, place, first, end)
                : dot<double>(ofInputs, args.operands.a, args.operands.b, place, first, end);
        if (work.slot < 0) return store(args.problem, args.operands, place, sum);
        slotAt(args, work.slot)[inSlot] = sum;
      });
    }
  }

  void gemm(const Call& part, const Problem& like) override {
    const Choice choice = chooser_.choose(like).value();
    seen.plansOfProducts.push_back(choice.plan);
    expandInScratch(part, choice);
  }

  const Chooser& chooser_;
  std::vector<double> memory_;
  int64_t heldBytes_ = 0;
};

}  // namespace

std::span<const KernelSpec> specsForDoubles() {
  static const std::vector<KernelSpec> specs = [] {
    const KernelSpec any{.input = DataType::f64,
                         .tile = {32, 8, 1},
                         .threads = 256,
                         .sumOrder = SumOrder::inRuns,
                         .universal = true};
    const KernelSpec tiled{.input = DataType::f64,
                           .arithmetic = Arithmetic::tensor,
                           .tile = {64, 32, 16},
                           .stages = 4,
                           .threads = 256,
                           .sumOrder = SumOrder::warpTiles,
                           .needsAlignment = true,
                           .splitsK = true};
    std::vector<KernelSpec> all{tiled, tiled, any, any, tiled, tiled, tiled, any};
    all[kFolds].tile = {256, 128, 16};
    all[kFolds].persistent = true;
    all[kSolves].solves = true;
    all[kSolves].tile.k = 16;
    all[kPacks].arithmetic = Arithmetic::f16Pair;
    all[kTurnsB].layout = Layout::nt;
    all[kTurnsB].turnsB = true;
    all[kComplexKernel].form = Form::complex;
    all[kGroupedKernel].form = Form::grouped;
    all[kGroupedKernel].needsAlignment = all[kGroupedKernel].splitsK = false;
    for (KernelSpec& spec : all) spec = named(spec, std::to_string(&spec - all.data()));
    return all;
  }();
  return specs;
}

CpuRun runOnCpu(Call& call, const Plan& plan, std::optional<int> kernelOfProducts) {
  const Selector selector(specsForDoubles(), describedDevice("h100").value(),
                          {.forcedKernel = kernelOfProducts, .shipped = {}});
  if (normalise(call, false) != Normalised::hasWork) throw std::runtime_error("there is no work");
  const std::string_view why = whyIllegal(specsForDoubles(), plan, call.problem, selector.device());
  if (!why.empty()) throw std::runtime_error(std::string(why));
  const Choice choice{recipeOf(specsForDoubles(), plan, call.problem)};
  const int64_t bytes = Tally(call, choice, selector).scratchBytes();
  if (bytes > call.problem.scratchLimit) throw std::runtime_error("the tally passes the limit");
  CpuSteps steps(selector, bytes);
  steps.expandInScratch(call, choice);
  if (!steps.keptWithinScratch()) throw std::runtime_error("a step wrote past the scratch");
  return steps.seen;
}

HostMatrix::HostMatrix(Extent stored, const Problem& problem, int seed, bool isShared,
                       int padding) {
  const int64_t parts = partsOf(problem);
  const int64_t ld = stored.rows + padding;
  const int64_t stride = isShared ? 0 : ld * stored.columns + padding;
  std::minstd_rand random(static_cast<unsigned>(seed));
  values_.resize(static_cast<size_t>(parts * (stride * problem.batch + ld * stored.columns)));
  for (double& value : values_) value = static_cast<double>(random() % 5) - 2;
  for (int64_t i = problem.batch; i-- > 0;) array_.push_back(values_.data() + parts * i * stride);
  matrix_ = problem.pointerArrays ? Matrix{static_cast<void*>(array_.data()), ld}
                                  : Matrix{values_.data(), ld, stride};
}

void multiplyByDefinition(const Call& call) {
  const Problem& p = call.problem;
  const Operands& o = call.operands;
  if (p.form == Form::complex) {
    return multiplyComplex(p, o.a, o.b, o.d, {o.alpha.value, call.imaginaryAlpha},
                           {o.beta.value, call.imaginaryBeta});
  }
  forEach(p.m, p.n, p.batch, [&](int64_t row, int64_t column, int64_t batch) {
    store(p, o, {row, column, batch}, dot<double>(p, o.a, o.b, {row, column, batch}, 0, p.k));
  });
}

}  // namespace switchblas::test
