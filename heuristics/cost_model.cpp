#include "heuristics/cost_model.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <utility>

#include "core/schedule.hpp"
#include "core/scratch_layout.hpp"
#include "methods/methods.hpp"

namespace switchblas {
namespace {

// Defaults, in microseconds or in bytes per microsecond. The fitted factors correct them.
constexpr double kCycles = 1700;
constexpr double kLaunch = 1.7;
constexpr double kIdleGap = 0.8;
constexpr double kPass = 1.7;
constexpr double kClusterMeeting = 0.8;
constexpr double kTileSetup = 0.05;
constexpr double kDramLatency = 0.7;
constexpr double kSharedMemoryRate = 128 * kCycles;
constexpr double kSmLoadRate = 72 * kCycles;
constexpr double kSmStoreRate = 48 * kCycles;
constexpr double kL2RatePerSm = 56 * kCycles;  // high, because neighbours ask for the same lines
constexpr double kDramEfficiency = 0.92;

double real(int64_t value) { return static_cast<double>(value); }

double dramRate(const DeviceInfo& device) {
  constexpr double kSlowest = 1e11;  // for a driver that reports no memory clock
  return std::max(device.memoryBytesPerSecond, kSlowest) * kDramEfficiency / 1e6;
}

int partsOf(const KernelSpec& spec) {
  return spec.form == Form::complex && !spec.universal ? 2 : 1;
}

// Of an element, as the kernel reads it.
int loadedSizeOf(const KernelSpec& spec) {
  return partsOf(spec) *
         sizeOf(spec.arithmetic == Arithmetic::f16Scaled ? DataType::f16 : spec.input);
}

// Of one SM.
double flopsPerCycle(const KernelSpec& spec, const DeviceInfo& device) {
  constexpr double kOfUniversalKernel = 16;
  const Rates rates = ratesOf(device);
  const bool isDouble = spec.input == DataType::f64;
  const double onCudaCores = isDouble ? rates.f64 : rates.f32;
  if (spec.universal) return std::min(onCudaCores, kOfUniversalKernel);
  if (spec.arithmetic == Arithmetic::cudaCore) return onCudaCores;
  if (isDouble) return rates.tensorF64;
  const double sixteenBit =
      spec.tensorFlopsPerCycle > 0 ? spec.tensorFlopsPerCycle : rates.tensor16Bit;
  if (spec.arithmetic == Arithmetic::splitBf16) return sixteenBit / 6;
  if (spec.arithmetic == Arithmetic::f16Pair) return sixteenBit / 3;
  return sixteenBit * 2 / loadedSizeOf(spec);
}

double fullStepBytes(const KernelSpec& spec) {
  return real(spec.tile.m + spec.tile.n) * spec.tile.k * loadedSizeOf(spec) * spec.tilesPerBlock;
}

double stepTime(const KernelSpec& spec, const DeviceInfo& device) {
  const double flops = 2.0 * partsOf(spec) * partsOf(spec) * spec.tile.m * spec.tile.n *
                       spec.tile.k * spec.tilesPerBlock;
  return std::max(flops / (flopsPerCycle(spec, device) * kCycles),
                  fullStepBytes(spec) / kSharedMemoryRate);
}

double stepLatency(const KernelSpec& spec) {
  constexpr double kBytesInFlightPerThread = 64;
  if (spec.universal) return kDramLatency / 16;
  if (spec.stages > 1) return kDramLatency / spec.stages;
  const double inFlight = std::max(1, spec.threads) * kBytesInFlightPerThread;
  return kDramLatency * std::min(1.0, fullStepBytes(spec) / inFlight);
}

// How many times narrower than the widest its loads or stores are, as a power of two.
double oddness(unsigned alignment, int64_t columnBytes, const Problem& problem) {
  // Pointer arrays hide their alignment, which is most often that of a tight matrix.
  if (problem.pointerArrays) alignment = std::gcd(columnBytes, int64_t{kFullAlignment});
  return std::countr_zero(kFullAlignment / alignment);
}

// How many SMs clusters of `size` blocks can fill. Larger ones than pairs must each fit within a
// GPC, and cards differ in those. This layout fits what H100 and H200 cards were seen to hold.
int smsForClusters(int size, int resident, int smCount) {
  constexpr int kLargestGpc = 18;
  constexpr int kUsualGpc = 16;
  if (size <= 2) return smCount;
  const auto clustersIn = [&](int sms) { return sms * resident / size; };
  const int rest = std::max(0, smCount * 25 / 27 - kLargestGpc);
  const int clusters = clustersIn(kLargestGpc) + rest / kUsualGpc * clustersIn(kUsualGpc) +
                       clustersIn(rest % kUsualGpc);
  return clusters * size / resident;
}

// Blocks that start in order fill about eight SMs that share their requests to L2, and then the
// next eight. This band gives each such group a square of D.
int bandOfNearSms(const KernelSpec& spec, int64_t across) {
  const double square = std::sqrt(8.0 * spec.tile.m / spec.tile.n);
  const int64_t bands = std::max<int64_t>(1, std::llround(real(across) / square));
  return static_cast<int>(ceilDiv(across, bands));
}

// For a launch in which such SMs ask for the same lines at once.
void shareLoads(Load& load) {
  constexpr double kUnshared = 0.8;
  for (const Term term : {Term::l2, Term::smLoad, Term::stepLatency}) load[term] *= kUnshared;
}

// Near the largest of the times, and somewhat more when several are alike.
template <class... Times>
double smoothMax(Times... times) {
  return std::sqrt(std::sqrt((((times * times) * (times * times)) + ...)));
}

}  // namespace

double predictMicroseconds(const Load& load, const Factors& factors) {
  using enum Term;
  const auto cost = [&](Term term) { return load[term] * factors[term]; };
  const double stepShare = 1 - load[padding] + cost(padding);
  const double loading = 1 + cost(oddA) + cost(oddB) + cost(ragged);
  const double storing = 1 + cost(oddC);
  const double busy =
      cost(step) * stepShare * loading + cost(tile) * storing + cost(partialTile) + cost(tileSetup);
  const double waiting = cost(stepLatency) * loading + cost(tileLatency);
  const double dram = (cost(read) + cost(reread) + cost(write)) * (1 + cost(shortRuns));
  const double body =
      smoothMax(busy, cost(power) * stepShare, waiting, cost(smLoad) * loading, cost(l2), dram) +
      cost(tileGap) + cost(drain) * storing + cost(clusterLaunch) + cost(clusterByte);
  return cost(launch) + body * (1 + cost(crowding)) + cost(reduceLaunch) + cost(reduceByte) +
         cost(repackLaunch) + cost(repackByte);
}

double passMicroseconds(double bytes, const DeviceInfo& device) {
  return kPass + bytes / dramRate(device);
}

KernelModel::KernelModel(const KernelSpec& spec, const DeviceInfo& device, int index,
                         const Factors& factors)
    : spec(spec),
      device(device),
      index(index),
      method(methodOf(spec)),
      factors(factors),
      resident(std::max(1, residentBlocks(spec, device))),
      wave(tilesPerWave(spec, device)),
      stepMicroseconds(stepTime(spec, device)),
      stepLatencyMicroseconds(stepLatency(spec)) {
  for (int size = 1; size <= kMaxClusterSplit; ++size) {
    smsForSplit.at(static_cast<size_t>(size)) = smsForClusters(size, resident, device.smCount);
  }
}

Workload::Workload(const KernelModel& kernel, const Problem& problem) : kernel_(&kernel) {
  const KernelSpec& spec = kernel.spec;
  const int64_t down = std::max<int64_t>(1, ceilDiv(problem.m, spec.tile.m * spec.cluster.m));
  const int64_t across = std::max<int64_t>(1, ceilDiv(problem.n, spec.tile.n * spec.cluster.n));
  if (problem.operation == Operation::lowerTiles) {
    foldedShare_ = real(tileCount(problem, spec)) / real(tileCount(asWholeGemm(problem), spec));
  }
  const double tiles = std::round(real(down) * real(across) * real(problem.batch) * foldedShare_);
  tiles_ = static_cast<int64_t>(std::clamp(tiles, 1.0, real(kMaxIndex)));
  if (spec.tilesPerBlock > 1) tiles_ = ceilDiv(tiles_, spec.tilesPerBlock);
  steps_ = std::max<int64_t>(1, ceilDiv(problem.k, spec.tile.k));

  // The part of an average block's tile that lies inside the matrices.
  const double rows = real(problem.m) / real(down * spec.cluster.m);
  const double columns = real(problem.n) / real(across * spec.cluster.n);
  const double depth = real(problem.k) / real(steps_);
  const double matrices = tiles / real(tiles_);
  const double elementBytes = depth * loadedSizeOf(spec) * matrices;
  stepBytes_ = (rows + columns) * elementBytes;
  tileBytes_ = rows * columns * matrices * partsOf(spec) * sizeOf(problem.output);
  partialBytes_ = rows * columns * sizeOf(accumulatorOf(problem.input));

  const double blockSteps =
      real(tiles_) * spec.cluster.size() * real(steps_) / kernel.device.smCount;
  const double fetched = (rows / spec.cluster.n + columns / spec.cluster.m) * elementBytes;
  shared_[Term::launch] = kLaunch + (spec.persistent ? 0.4 : 0);
  shared_[Term::power] = 0.6 * blockSteps * kernel.stepMicroseconds;
  shared_[Term::padding] =
      1 - rows * columns * depth / (real(spec.tile.m) * spec.tile.n * spec.tile.k);
  shared_[Term::l2] = blockSteps * fetched * (1 / kL2RatePerSm);
  shared_[Term::oddC] = 0.3 * oddness(problem.alignC, problem.m * sizeOf(problem.output), problem);
  shared_[Term::ragged] = problem.m % spec.tile.m != 0 || problem.n % spec.tile.n != 0 ? 0.03 : 0;
  const auto shortness = [&](double run) {
    return std::min(1.0, 128 / (run * sizeOf(problem.input)));
  };
  shared_[Term::shortRuns] = 0.1 / (rows + columns) *
                             (rows * shortness(transposesA(problem.layout) ? depth : rows) +
                              columns * shortness(transposesB(problem.layout) ? columns : depth));
  addDramTraffic(problem, down, std::llround(real(across) * foldedShare_));
  waitsForIdleGpu_ = switchblas::waitsForIdleGpu(problem, spec, kernel.device);
  sharesSlices_ = spec.persistent && spec.cluster.size() == 1 && down * across > 1;
  const bool aligned = std::min(problem.alignA, problem.alignB) == kFullAlignment;
  if (aligned && !problem.pointerArrays && !spec.turnsB && !isPacked(spec.arithmetic)) return;
  if (spec.needsAlignment) {
    addRepacking(problem);
  } else {
    const double shareOfA = real(spec.tile.m) / (spec.tile.m + spec.tile.n);
    shared_[Term::oddA] =
        0.2 * shareOfA *
        oddness(problem.alignA, storedA(problem).rows * sizeOf(problem.input), problem);
    shared_[Term::oddB] =
        0.2 * (1 - shareOfA) *
        oddness(problem.alignB, storedB(problem).rows * sizeOf(problem.input), problem);
  }
}

void Workload::addDramTraffic(const Problem& problem, int64_t down, int64_t across) {
  const KernelSpec& spec = kernel_->spec;
  const double perByte = real(problem.batch) * partsOf(spec) / dramRate(kernel_->device);
  const double bytesA = real(problem.m) * real(problem.k) * sizeOf(problem.input);
  const double bytesB = real(problem.n) * real(problem.k) * sizeOf(problem.input);
  shared_[Term::read] = (bytesA + bytesB) * perByte;
  shared_[Term::write] =
      real(problem.m) * real(problem.n) * sizeOf(problem.output) * perByte * foldedShare_;

  // One wave reads each operand once, in any order.
  const double wave = kernel_->wave;
  if (real(down) * real(across) <= wave) {
    if (spec.persistent && spec.cluster.size() == 1) band_ = bandOfNearSms(spec, across);
    return;
  }
  const double square =
      std::sqrt(wave * spec.tile.m * spec.cluster.m / (spec.tile.n * spec.cluster.n));
  const auto bands = std::max<int64_t>(1, static_cast<int64_t>(real(across) / square + 0.3));
  const bool tileToABlock = hasSchedule(spec) && spec.tilesPerBlock == 1;
  if (across > kDefaultBand && tileToABlock) band_ = static_cast<int>(ceilDiv(across, bands));

  // Each band reads A again, and each wave reads its band of B again, unless L2 still holds them.
  const auto missed = [this](double bytes) {
    return std::clamp(2 * bytes / real(kernel_->device.l2Bytes) - 0.5, 0.0, 1.0);
  };
  const double wavesPerBand = real(down) * real(across) / (wave * real(bands));
  shared_[Term::reread] =
      perByte * (bytesA * real(bands - 1) * missed(bytesA) +
                 bytesB * std::max(0.0, wavesPerBand - 1) * missed(bytesB / real(bands)));
}

void Workload::addRepacking(const Problem& problem) {
  const auto layout = layOutScratch(problem, kernel_->spec, unsplitPlan());
  if (!layout) return;
  const double panelsDown = real(problem.m) / real(layout->panelM);
  const double panelsAcross = real(problem.n) / real(layout->panelN);
  const double panelsDeep = real(problem.batch) / real(layout->panelBatch);
  // Of a triangle, the panels above the diagonal are left out.
  const double kept =
      problem.operation == Operation::lowerTiles ? (1 + 1 / std::ceil(panelsDown)) / 2 : 1;
  const double panels =
      std::ceil(panelsDown) * std::ceil(panelsAcross) * std::ceil(panelsDeep) * kept;
  const double copied =
      panelsDeep * (real(layout->copyBytesA) * panelsDown +
                    real(layout->copyBytesB) * panelsAcross * std::ceil(panelsDown) * kept);
  shared_[Term::repackLaunch] = kPass * panels;
  const double readPerWritten = real(sizeOf(problem.input)) / loadedSizeOf(kernel_->spec);
  shared_[Term::repackByte] = (1 + readPerWritten) * copied / dramRate(kernel_->device);
  shared_[Term::launch] *= panels;
  // Each panel has its own waves.
  Problem panel = problem;
  panel.m = layout->panelM;
  panel.n = layout->panelN;
  panel.batch = layout->panelBatch;
  tiles_ = tileCount(panel, kernel_->spec);
  panels_ = panels;
  if (kept == 1) return;
  // Those on the diagonal count as the part of a whole one that their fold leaves.
  const int64_t folded = std::exchange(tiles_, tileCount(asWholeGemm(panel), kernel_->spec));
  panels_ -= std::ceil(panelsDown) * std::ceil(panelsDeep) * (1 - real(folded) / real(tiles_));
}

// Adds the work of the busiest SM.
void Workload::addRounds(Load& load, const Plan& plan) const {
  const KernelModel& kernel = *kernel_;
  const bool inCluster = plan.reduction == Reduction::cluster;
  const int smCount = inCluster ? kernel.smsForSplit.at(static_cast<size_t>(plan.splitK))
                                : kernel.wave * kernel.spec.cluster.size() / kernel.resident;
  const int64_t blocks = tiles_ * plan.splitK * kernel.spec.cluster.size();
  const int64_t busiest = ceilDiv(blocks, smCount);
  const double perSm = real(busiest) * panels_;
  const double rounds = panels_ * real(ceilDiv(busiest, kernel.resident));
  const double steps = real(plan.splitK == 1 ? steps_ : ceilDiv(steps_, plan.splitK));
  load[Term::step] += perSm * steps * kernel.stepMicroseconds;
  load[Term::smLoad] += perSm * steps * stepBytes_ * (1 / kSmLoadRate);
  load[Term::stepLatency] += rounds * steps * kernel.stepLatencyMicroseconds;
  load[Term::tileLatency] += rounds * (kernel.spec.persistent && !inCluster ? 0.3 : kDramLatency);
  load[Term::tileSetup] += perSm * kTileSetup;
  load[Term::tileGap] += 0.1 * rounds * kDramLatency;
  if (plan.reduction == Reduction::none) {
    load[Term::tile] += perSm * tileBytes_ * (1 / kSmStoreRate);
    load[Term::drain] = tileBytes_ * (0.5 / kSmStoreRate);
  } else if (inCluster) {
    load[Term::clusterLaunch] = rounds * kClusterMeeting;
    load[Term::clusterByte] = perSm * partialBytes_ * (1 / kSmStoreRate);
    load[Term::crowding] =
        kernel.resident > 1 ? 0.1 * std::min(1.0, real(blocks) / smCount) / real(busiest) : 0;
  } else {
    load[Term::partialTile] = perSm * partialBytes_ * (1 / kSmStoreRate);
    load[Term::reduceLaunch] = kPass * panels_;
    load[Term::reduceByte] = 3 * panels_ * real(blocks) * partialBytes_ / (kL2RatePerSm * smCount);
  }
}

Load Workload::load(const Plan& plan) const {
  Load load = shared_;
  addRounds(load, plan);
  if (waitsForIdleGpu(plan)) load[Term::launch] += kIdleGap;
  if (waitsForIdleGpu(plan) || (sharesSlices_ && plan.reduction == Reduction::twoPass)) {
    shareLoads(load);
  }
  return load;
}

double Workload::microseconds(const Plan& plan) const {
  return predictMicroseconds(load(plan), kernel_->factors);
}

double Workload::splitFloor() const {
  const KernelModel& kernel = *kernel_;
  const double evenSteps =
      panels_ * real(tiles_) * kernel.spec.cluster.size() * real(steps_) / kernel.device.smCount;
  Load even = shared_;
  even[Term::step] += evenSteps * kernel.stepMicroseconds;
  even[Term::smLoad] = evenSteps * stepBytes_ * (1 / kSmLoadRate);
  even[Term::stepLatency] = evenSteps * kernel.stepLatencyMicroseconds / kernel.resident;
  if (sharesSlices_) shareLoads(even);
  const double pass = kPass * kernel.factors[Term::reduceLaunch];
  const double meeting = kClusterMeeting * kernel.factors[Term::clusterLaunch];
  return predictMicroseconds(even, kernel.factors) +
         (kernel.spec.reducesInCluster ? std::min(pass, meeting) : pass);
}

}  // namespace switchblas
