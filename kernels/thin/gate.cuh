// A long operand times a small one, the gate. A block copies a tile of lines to shared memory in
// the order in which they lie in global memory, and a wide result goes back the same way.
#pragma once

#include "kernels/ptx/async_copy.cuh"
#include "kernels/ptx/barrier.cuh"
#include "kernels/ptx/grid.cuh"
#include "kernels/thin/config.hpp"
#include "kernels/thin/lines.cuh"

namespace switchblas::thin {

template <Config kConfig>
class Gate {
 public:
  using T = Element<kConfig.input>;

  __device__ explicit Gate(const ComplexProduct& product)
      : product_(product), shared_(ptx::dynamicShared<Shared>()) {}

  __device__ void run() {
    const Problem& p = product_.problem;
    // The kernel is legal only where its tiles can be counted in 31 bits.
    const auto count = static_cast<int>(kConfig.isTall ? p.m : p.n);
    const unsigned tilesOfMatrix = ceilDiv(count, kLines);
    const auto tiles = static_cast<unsigned>(tilesOfMatrix * p.batch);
    ptx::awaitPriorKernels();
    const Complex<T>* loadedGate = nullptr;
    for (unsigned tile = blockIdx.x; tile < tiles; tile += gridDim.x) {
      const unsigned batch = tile / tilesOfMatrix;
      const auto first = static_cast<int>((tile - batch * tilesOfMatrix) * kLines);
      const Lines<T> state(product_, !kConfig.isTall, batch);
      const Lines<T> gate(product_, kConfig.isTall, batch);
      state.isKMajor ? loadState<true>(state, first, count - first)
                     : loadState<false>(state, first, count - first);
      // conj(x) y is conj(x conj(y)), so the state is never conjugated.
      if (gate.data != loadedGate) loadGate(gate, gate.isConjugated != state.isConjugated);
      loadedGate = gate.data;
      ptx::awaitCopies<0>();
      ptx::syncBlock();
      multiplyAndStore(batch, first, count - first, state.isConjugated);
      // The tile and the gate have been read before the next ones are loaded.
      ptx::syncBlock();
    }
  }

 private:
  static constexpr int kSide = kConfig.side;
  static constexpr int kLines = kConfig.lines();
  static constexpr int kThreads = kConfig.threads();
  static constexpr int kOutputs = kConfig.outputsPerThread();
  static constexpr int kOwnLines = kConfig.linesPerThread();

  struct Shared {
    alignas(16) Complex<T> gate[kSide][kSide];
    Complex<T> tile[kSide][kConfig.pitch()];
  };
  static_assert(sizeof(Shared) == kConfig.sharedBytes());

  __device__ int depth() const { return static_cast<int>(product_.problem.k); }
  __device__ int outputs() const {
    return static_cast<int>(kConfig.isTall ? product_.problem.n : product_.problem.m);
  }

  // Calls `visit(line, index within the line)` for this thread's share of the tile.
  template <bool kAlongLine, class Visit>
  __device__ static void forEachOfTile(Visit visit) {
    constexpr unsigned kFast = kAlongLine ? kSide : kLines;
#pragma unroll
    for (unsigned first = 0; first < kSide * kLines; first += kThreads) {
      const auto fast = static_cast<int>(threadIdx.x % kFast + first % kFast);
      const auto slow =
          static_cast<int>((kFast < kThreads ? threadIdx.x / kFast : 0) + first / kFast);
      visit(kAlongLine ? slow : fast, kAlongLine ? fast : slow);
    }
  }

  template <bool kIsKMajor>
  __device__ void loadState(const Lines<T>& state, int first, int linesLeft) {
    const Complex<T>* const start = state.at(first, 0);
    const auto copyAll = [&](auto copy) {
      forEachOfTile<kIsKMajor>([&](int line, int k) {
        copy(ptx::sharedAddress(&shared_.tile[k][line]),
             start + (kIsKMajor ? k + line * state.ld : line + k * state.ld),
             line < linesLeft && k < depth());
      });
    };
    if (isAlignedWhole(start)) {
      copyAll([](uint32_t target, const Complex<T>* source, bool exists) {
        // Past L1, a sector whose halves land apart would be fetched twice.
        ptx::copyAsync<sizeof(Complex<T>), kIsKMajor>(target, source, true, exists);
      });
    } else {
      copyAll([](uint32_t target, const Complex<T>* source, bool exists) {
        ptx::copyAsync<sizeof(T)>(target, &source->real, true, exists);
        ptx::copyAsync<sizeof(T)>(target + sizeof(T), &source->imaginary, true, exists);
      });
    }
    ptx::commitCopies();
  }

  __device__ void loadGate(const Lines<T>& gate, bool conjugates) {
    for (auto i = static_cast<int>(threadIdx.x); i < kSide * kSide; i += kThreads) {
      const int output = i % kSide;
      const int k = i / kSide;
      const bool exists = output < outputs() && k < depth();
      shared_.gate[k][output] =
          exists ? gate.at(output, k)->conjugatedIf(conjugates) : Complex<T>{};
    }
  }

  // Lines past the last hold stale bits, which reach only sums that are never stored.
  __device__ void multiplyAndStore(int64_t batch, int first, int linesLeft, bool conjugates) {
    const auto ownLine = [](int i) {
      return static_cast<int>(threadIdx.x % kConfig.threadsAlong()) + i * kConfig.threadsAlong();
    };
    const auto ownOutput = static_cast<int>(threadIdx.x / kConfig.threadsAlong() * kOutputs);
    Sum<T> sums[kOwnLines][kOutputs];
#pragma unroll 1
    for (int k = 0; k < depth(); ++k) {
      const auto ofGate = loadPack<2 * kOutputs>(&shared_.gate[k][ownOutput].real);
#pragma unroll
      for (int i = 0; i < kOwnLines; ++i) {
        const Complex<T> x = loadComplex(&shared_.tile[k][ownLine(i)], true);
#pragma unroll
        for (int j = 0; j < kOutputs; ++j)
          sums[i][j].add(x, {ofGate.at[2 * j], ofGate.at[2 * j + 1]});
      }
    }

    Complex<T> results[kOwnLines * kOutputs];
#pragma unroll
    for (int i = 0; i < kOwnLines * kOutputs; ++i)
      results[i] = sums[i % kOwnLines][i / kOwnLines].value(conjugates);
    const auto forEachOwn = [&](auto visit) {
#pragma unroll
      for (int i = 0; i < kOwnLines * kOutputs; ++i) {
        visit(ownLine(i % kOwnLines), ownOutput + i / kOwnLines, results[i]);
      }
    };
    if constexpr (kConfig.isTall) {
      store(batch, first, linesLeft, forEachOwn);
    } else {
      // The results take the place of the lines.
      ptx::syncBlock();
      forEachOwn([&](int line, int output, Complex<T> sum) {
        storeComplex(&shared_.tile[output][line], sum, true);
      });
      ptx::syncBlock();
      store(batch, first, linesLeft, [&](auto visit) {
        forEachOfTile<true>([&](int line, int output) {
          visit(line, output, loadComplex(&shared_.tile[output][line], true));
        });
      });
    }
  }

  // `forEachSum(visit)` calls `visit(line, output, sum)`. Both ways give the same bits.
  template <class ForEachSum>
  __device__ void store(int64_t batch, int first, int linesLeft, ForEachSum forEachSum) const {
    const ComplexFactors<T> factors{valueOf<T>(product_.alpha), valueOf<T>(product_.beta)};
    const int64_t ld = product_.c.ld;
    auto* const c =
        const_cast<Complex<T>*>(batchOf<Complex<T>>(product_.c, batch, product_.problem)) +
        (kConfig.isTall ? first : first * ld);
    const auto storeEach = [&](auto storeOne) {
      forEachSum([&](int line, int output, Complex<T> sum) {
        if (line >= linesLeft || output >= outputs()) return;
        storeOne(c + (kConfig.isTall ? line + output * ld : output + line * ld), sum);
      });
    };
    const bool isWhole = isAlignedWhole(c);
    const T scale = factors.alpha.real;
    if (isWhole && factors.beta.isZero() && factors.alpha.imaginary == 0 && scale != 0) {
      storeEach([=](Complex<T>* target, Complex<T> sum) {
        storeComplex(target, {scale * sum.real, scale * sum.imaginary}, true);
      });
    } else {
      storeEach([&](Complex<T>* target, Complex<T> sum) {
        storeComplex(target, factors.finished(sum, *target), isWhole);
      });
    }
  }

  const ComplexProduct& product_;
  Shared& shared_;
};

}  // namespace switchblas::thin
