// Turns a sum into an element of one matrix of D, whichever route it has come by.
#pragma once

#include "core/residue_step.hpp"
#include "kernels/complex/number.cuh"

namespace switchblas::residues {

template <int kParts>
class Result;

template <>
class Result<1> {
 public:
  using Value = Pack<double, 1>;

  __device__ Result(const ResidueStep& step, int batch)
      : output_(outputOfBatch<double>(step.whole, batch)) {}

  __device__ Value loadC(int row, int column) const { return output_.loadC<1>(row, column); }

  __device__ void store(int row, int column, const double (&sum)[1], Value old) const {
    storePack(output_.d + row + column * output_.ldd,
              output_.finished(Value{sum[0]}, old, output_.loadRowBias<1>(row), column));
  }

 private:
  Output<double> output_;
};

template <>
class Result<2> {
 public:
  using Value = Complex<double>;

  __device__ Result(const ResidueStep& step, int batch)
      : operands_(step.whole.operands),
        alpha_(scalarOf(operands_.alpha, step.imaginaryAlpha)),
        beta_(scalarOf(operands_.beta, step.imaginaryBeta)),
        c_(beta_.isZero() ? nullptr : batchOf<Value>(operands_.c, batch, step.whole.problem)),
        d_(const_cast<Value*>(batchOf<Value>(operands_.d, batch, step.whole.problem))) {}

  __device__ Value loadC(int row, int column) const {
    return c_ == nullptr ? Value{} : c_[row + column * operands_.c.ld];
  }

  __device__ void store(int row, int column, const double (&sum)[2], Value old) const {
    // With alpha = 0, NaN in A or B must not reach D.
    Value value = alpha_.isZero() ? Value{} : scaled(alpha_, {sum[0], sum[1]});
    if (c_ != nullptr) value = value + scaled(beta_, old);
    Value* const target = d_ + row + column * operands_.d.ld;
    if (reinterpret_cast<uintptr_t>(d_) % sizeof(Value) == 0) {
      storePack(&target->real, Pack<double, 2>{value.real, value.imaginary});
    } else {
      *target = value;
    }
  }

 private:
  __device__ static Value scalarOf(const Scalar& scalar, double imaginary) {
    return valueOf<double>(ComplexScalar{scalar.value, imaginary, scalar.onDevice});
  }

  // A real scalar scales each part on its own, so that an infinite part does not spoil the other.
  __device__ static Value scaled(Value scalar, Value value) {
    if (scalar.imaginary != 0) return scalar * value;
    return {roundedProduct(scalar.real, value.real), roundedProduct(scalar.real, value.imaginary)};
  }

  const Operands& operands_;
  Value alpha_;
  Value beta_;
  const Value* c_;
  Value* d_;
};

}  // namespace switchblas::residues
