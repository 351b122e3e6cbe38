// The launches that a method asks for beside the catalogue's GEMM kernels. Each is described here
// without CUDA, and launched by its overload in kernels/passes/passes.hpp. A description refers to
// the method's own data, and lives no longer than the step that it is given to.
#pragma once

#include <variant>

#include "core/complex_product.hpp"
#include "core/diagonal_block.hpp"
#include "core/gemm_args.hpp"
#include "core/group_table.hpp"
#include "core/triangle_panel.hpp"

namespace switchblas {

struct RepackJob {
  Matrix source;
  void* target = nullptr;
  Extent stored;  // in the target
  int64_t targetLd = 0;
  int64_t batch = 0;        // 0: nothing to copy
  bool transposes = false;  // only for B, and only for 4-byte elements
};

// Aligned copies of both operands, in one launch.
struct Repack {
  const Problem& panel;
  RepackJob a;
  RepackJob b;
};

// Fills both packed operands of `args` in one launch.
struct PackOperands {
  const GemmArgs& args;
  Arithmetic arithmetic = Arithmetic::f16Pair;
  bool reusesA = false;  // the copy from the panel before is still the right one
};

// Adds up the slots of every tile, and writes D. The order follows from `ofLargestPanel`, so that
// it is the same in all panels of a call.
struct Reduce {
  const GemmArgs& args;
  Schedule ofLargestPanel;
};

// Kernels only raise amax, so it must start at 0.
struct ClearAmax {
  float* amax = nullptr;
};

// In one launch: expands op(A), copies op(B), and applies what is not real of alpha and beta.
struct Expand {
  const ComplexPanel& panel;
};

// For X times its own transpose, whose imaginary parts the real kernels add in one order above the
// diagonal and in another below it. Before the product, this notes in `flag`, an int in scratch
// memory, whether C is symmetric or unread.
struct CheckSymmetry {
  const ComplexProduct& product;
  void* flag = nullptr;
};

// If so, this then gives each element and its mirror image their mean.
struct Symmetrise {
  const ComplexProduct& product;
  void* flag = nullptr;
};

// The whole product by one complex kernel of the catalogue, without scratch memory.
struct MultiplyComplex {
  const ComplexProduct& product;
  int kernel = 0;
};

// Lists the tiles of 16-bit groups in `scratch`, and multiplies them in one persistent launch.
struct MultiplyGroups {
  const grouped::GroupTable& table;
  DataType input = DataType::bf16;
  DataType output = DataType::bf16;
  void* scratch = nullptr;  // table.scratchBytes() of it
};

// Of whole elements, whatever their type. With `mirrors`, source and target are one square matrix,
// and only what lies below its diagonal is read.
struct Transpose {
  Matrix source;
  Matrix target;
  Extent ofSource;
  int64_t batch = 1;
  int elementBytes = 0;
  bool pointerArrays = false;
  bool mirrors = false;
};

struct FinishTriangle {
  const TrianglePanel& panel;
};

struct Substitute {
  const DiagonalBlock& block;
  int kernel = 0;
};

// One of the launches of the int8_residues method; see core/residue_step.hpp.
struct ResidueStep;
struct RunResidues {
  const ResidueStep& step;
  bool writesD = false;
};

using Pass = std::variant<Repack, PackOperands, Reduce, ClearAmax, Expand, CheckSymmetry,
                          Symmetrise, MultiplyComplex, MultiplyGroups, Transpose, FinishTriangle,
                          Substitute, RunResidues>;

// After such a pass, no other plan can start over.
inline bool writesD(const Pass& pass) {
  if (const auto* expand = std::get_if<Expand>(&pass)) {
    return !expand->panel.part.beta.isKnownToBeReal();
  }
  if (const auto* transpose = std::get_if<Transpose>(&pass)) return transpose->mirrors;
  if (const auto* residues = std::get_if<RunResidues>(&pass)) return residues->writesD;
  return !std::holds_alternative<Repack>(pass) && !std::holds_alternative<PackOperands>(pass) &&
         !std::holds_alternative<ClearAmax>(pass) && !std::holds_alternative<CheckSymmetry>(pass);
}

}  // namespace switchblas
