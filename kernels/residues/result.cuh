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

  __device__ const Output<double>& output() const { return output_; }

 private:
  Output<double> output_;
};

template <>
class Result<2> {
 public:
  using Value = Complex<double>;

  __device__ Result(const ResidueStep& step, int batch)
      : operands_(step.whole.operands),
        factors_{scalarOf(operands_.alpha, step.imaginaryAlpha),
                 scalarOf(operands_.beta, step.imaginaryBeta)},
        c_(factors_.beta.isZero() ? nullptr
                                  : batchOf<Value>(operands_.c, batch, step.whole.problem)),
        d_(const_cast<Value*>(batchOf<Value>(operands_.d, batch, step.whole.problem))) {}

  __device__ Value loadC(int row, int column) const {
    return c_ == nullptr ? Value{} : c_[row + column * operands_.c.ld];
  }

  __device__ void store(int row, int column, const double (&sum)[2], Value old) const {
    storeComplex(d_ + row + column * operands_.d.ld, factors_.finished({sum[0], sum[1]}, old),
                 isAlignedWhole(d_));
  }

 private:
  __device__ static Value scalarOf(const Scalar& scalar, double imaginary) {
    return valueOf<double>(ComplexScalar{scalar.value, imaginary, scalar.onDevice});
  }

  const Operands& operands_;
  ComplexFactors<double> factors_;
  const Value* c_;
  Value* d_;
};

}  // namespace switchblas::residues
