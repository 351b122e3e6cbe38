// Turns accumulators into elements of D: alpha, beta, bias, activation and the output type. Every
// family and the reduce pass end here, so all of them agree on the edge cases.
#pragma once

#include <type_traits>

#include "kernels/parts/element.cuh"
#include "kernels/parts/launch.hpp"
#include "kernels/ptx/math.cuh"

namespace switchblas {

template <class Factor>
__device__ Factor valueOf(const Scalar& scalar, DataType type) {
  if (scalar.onDevice == nullptr) return static_cast<Factor>(scalar.value);
  if constexpr (std::is_same_v<Factor, float>) {
    if (type == DataType::f16) return __half2float(*static_cast<const __half*>(scalar.onDevice));
  }
  return *static_cast<const Factor*>(scalar.onDevice);
}

// f64 has a bias of its own type alone, and int32 has none.
template <class Factor>
__device__ Factor biasAt(const Bias& bias, int64_t index) {
  if (sizeof(Factor) == 8 || bias.type == DataType::f32) {
    return static_cast<const Factor*>(bias.data)[index];
  }
  const uint16_t bits = static_cast<const uint16_t*>(bias.data)[index];
  return bias.type == DataType::f16 ? __half2float(__ushort_as_half(bits))
                                    : __uint_as_float(uint32_t{bits} << 16);
}

__device__ inline float scaleAt(const Scale& scale, int64_t index) {
  return scale.data == nullptr ? 1 : scale.data[scale.isVector ? index : 0];
}

// The compiler would fuse a product with the next addition in some copies of an epilogue and not in
// others, and equal sums would then give unequal results. These two leave it no choice.
template <class T>
__device__ T roundedProduct(T x, T y) {
  if constexpr (std::is_same_v<T, float>) return __fmul_rn(x, y);
  if constexpr (std::is_same_v<T, double>) return __dmul_rn(x, y);
  return x * y;
}

template <class T>
__device__ T fusedMultiplyAdd(T x, T y, T z) {
  if constexpr (std::is_floating_point_v<T>) return fma(x, y, z);
  return x * y + z;
}

__device__ inline float activate(float x, Activation activation) {
  if (activation == Activation::relu) return x < 0 ? 0 : x;
  // The tanh form of GELU, as x / (1 + exp(-2u)), which does not cancel for negative x.
  const float exponent = x * fmaf(-0.1029432396f * x, x, -2.3022081982f);  // -2u / ln 2
  return x * ptx::roughReciprocal(1 + ptx::roughExp2(exponent));
}

// One batch of D, or one slot of partial sums. Activations apply to float arithmetic only.
template <class OutputElement>
struct Output {
  using Out = OutputElement;
  using Factor = std::conditional_t<sizeof(Out) == 2, float, Out>;

  const Operands& operands;
  const Out* c = nullptr;  // null when beta is 0: C may then hold anything
  Out* d = nullptr;
  int64_t ldd = 0;
  int64_t batch = 0;
  Factor alpha = 1;
  Factor beta = 0;
  bool fused = false;  // has a bias or an activation

  // Whether N rows at a time can move as one pack, from a row that is a multiple of N.
  template <int N>
  __device__ bool movesPacksOf() const {
    constexpr int kBytes = alignof(Pack<Out, N>);
    return isAligned(d, ldd, kBytes) && (c == nullptr || isAligned(c, operands.c.ld, kBytes));
  }

  // Whether D is just alpha times the accumulators, which scaled() gives.
  __device__ bool isPlain() const { return c == nullptr && !fused && alpha != 0; }

  template <class Acc, int N>
  __device__ Pack<Out, N> scaled(const Pack<Acc, N>& acc) const {
    Pack<Out, N> result;
#pragma unroll
    for (int i = 0; i < N; ++i)
      result.at[i] = static_cast<Out>(alpha * static_cast<Factor>(acc.at[i]));
    return result;
  }

  template <int N>
  __device__ Pack<Out, N> loadC(int64_t row, int64_t column) const {
    return c == nullptr ? Pack<Out, N>{} : loadPack<N>(c + row + column * operands.c.ld);
  }

  // The bias of N rows; zeros if there is none, or if it goes by the column.
  template <int N>
  __device__ Pack<Factor, N> loadRowBias(int64_t row) const {
    Pack<Factor, N> values{};
    if (hasBias() && !operands.bias.perColumn) {
#pragma unroll
      for (int i = 0; i < N; ++i) values.at[i] = biasOf(row + i);
    }
    return values;
  }

  // Loading apart from finishing lets a caller keep several loads in flight.
  template <class Acc, int N>
  __device__ Pack<Out, N> finished(const Pack<Acc, N>& acc, const Pack<Out, N>& old,
                                   const Pack<Factor, N>& rowBias, int64_t column) const {
    Factor values[N];
#pragma unroll
    for (int i = 0; i < N; ++i) {
      // With alpha = 0, NaN in A or B must not reach D.
      values[i] = alpha == 0 ? 0 : roundedProduct(alpha, static_cast<Factor>(acc.at[i]));
      if (c != nullptr)
        values[i] = fusedMultiplyAdd(beta, static_cast<Factor>(old.at[i]), values[i]);
    }
    if (hasBias()) {
      const bool perColumn = operands.bias.perColumn;
      const Factor columnBias = perColumn ? biasOf(column) : 0;
#pragma unroll
      for (int i = 0; i < N; ++i) values[i] += perColumn ? columnBias : rowBias.at[i];
    }
    if constexpr (std::is_same_v<Factor, float>) {
      if (fused && operands.activation != Activation::none) {
#pragma unroll
        for (int i = 0; i < N; ++i) values[i] = activate(values[i], operands.activation);
      }
    }
    Pack<Out, N> result;
#pragma unroll
    for (int i = 0; i < N; ++i) result.at[i] = static_cast<Out>(values[i]);
    return result;
  }

  template <class Acc, int N>
  __device__ void store(int64_t row, int64_t column, const Pack<Acc, N>& acc) const {
    storePack(d + row + column * ldd,
              finished(acc, loadC<N>(row, column), loadRowBias<N>(row), column));
  }

  template <class Acc>
  __device__ void store(int64_t row, int64_t column, Acc acc) const {
    store(row, column, Pack<Acc, 1>{acc});
  }

  // Stores up to `rows` of a pack, at any alignment.
  template <class Acc, int N>
  __device__ void storeClipped(int64_t row, int64_t column, Pack<Acc, N> acc, int rows) const {
    if (rows >= N && movesPacksOf<N>()) return store(row, column, acc);
#pragma unroll 1
    for (int i = 0; i < min(rows, N); ++i) {
      store(row + i, column, acc.at[0]);
      // Shifting keeps the pack in registers, where indexing it would not.
#pragma unroll
      for (int j = 1; j < N; ++j) acc.at[j - 1] = acc.at[j];
    }
  }

  __device__ bool hasBias() const {
    return std::is_floating_point_v<Factor> && fused && operands.bias.data != nullptr;
  }

  __device__ Factor biasOf(int64_t index) const {
    return biasAt<Factor>(operands.bias, batch * operands.bias.batchStride + index);
  }
};

template <class Out>
__device__ Output<Out> outputOfBatch(const GemmArgs& args, int64_t batch) {
  using Factor = typename Output<Out>::Factor;
  const Operands& operands = args.operands;
  const Factor beta = valueOf<Factor>(operands.beta, operands.scalarType);
  return {.operands = operands,
          .c = beta == 0 ? nullptr : batchOf<Out>(operands.c, batch, args.problem),
          .d = const_cast<Out*>(batchOf<Out>(operands.d, batch, args.problem)),
          .ldd = operands.d.ld,
          .batch = batch,
          .alpha = valueOf<Factor>(operands.alpha, operands.scalarType),
          .beta = beta,
          .fused = operands.bias.data != nullptr || operands.activation != Activation::none};
}

// Turns `output` to a slot of scratch, addressed by the rows and columns that its accumulators have
// in D. A second Output would make the compiler read `operands` as any memory, not as constants.
template <class Acc>
__device__ void turnToSlot(Output<Acc>& output, const GemmArgs& args, const Work& work) {
  const Schedule& schedule = args.schedule;
  const int64_t column = int64_t{work.slot} * schedule.slotColumns - work.column;
  output.c = nullptr;
  output.d = static_cast<Acc*>(args.partials) + column * schedule.slotRows - work.row;
  output.ldd = schedule.slotRows;
  output.alpha = 1;
  output.fused = false;
}

__device__ inline bool writesPartials(const GemmArgs& args, const Work& work) {
  return work.slot >= 0 && args.schedule.reduction != Reduction::cluster;
}

// Calls `use` with the Output of one batch if D's type is not the accumulator's, and says whether
// it did. The output type is a run-time choice.
template <DataType kInput, class Use>
__device__ bool withConvertingOutput(const GemmArgs& args, int64_t batch, Use use) {
  const auto tryType = [&]<DataType kOutput>() {
    if (args.problem.output != kOutput) return false;
    use(outputOfBatch<Element<kOutput>>(args, batch));
    return true;
  };
  if constexpr (isFp8(kInput)) {
    return tryType.template operator()<DataType::bf16>() ||
           tryType.template operator()<DataType::f16>();
  } else if constexpr (sizeOf(kInput) < 4) {
    return tryType.template operator() < kInput == DataType::i8 ? DataType::f32 : kInput > ();
  } else {
    return false;
  }
}

template <DataType kInput, class Use>
__device__ void withOutputOfBatch(const GemmArgs& args, int64_t batch, Use use) {
  if (withConvertingOutput<kInput>(args, batch, use)) return;
  use(outputOfBatch<Accumulator<kInput>>(args, batch));
}

// The same for an item of the schedule, whose accumulators may go to scratch.
template <DataType kInput, class Use>
__device__ void withOutput(const GemmArgs& args, const Work& work, Use use) {
  using Acc = Accumulator<kInput>;
  const bool partial = writesPartials(args, work);
  if (!partial && withConvertingOutput<kInput>(args, work.batch, use)) return;
  Output<Acc> output = outputOfBatch<Acc>(args, work.batch);
  if (partial) turnToSlot(output, args, work);
  use(output);
}

}  // namespace switchblas
