// The calls that every kernel of the catalogue must get right, derived from its own spec.
#pragma once

#include <string>
#include <vector>

#include "core/kernel_spec.hpp"
#include "core/operands.hpp"
#include "core/plan.hpp"
#include "tools/checker/triangles.hpp"
#include "tools/harness/data_kinds.hpp"
#include "tools/harness/operations.hpp"

namespace switchblas::checker {

using harness::DataKind;
using harness::HardData;
using harness::Holder;
using harness::kDataKindNames;
using harness::kPeriod;

enum class Placement : uint8_t {
  padded,     // aligned, with room between columns and between batches
  tight,      // no room at all
  odd,        // odd leading dimension and batch stride, and a pointer one element off
  oddBatch,   // padded, but for an odd batch stride
  shared,     // padded, with batch stride 0
  oneColumn,  // leading dimension 0
  backwards,  // odd, and a single row runs backwards as a GEMV vector may
};

enum class Scalars : uint8_t {
  plain,              // alpha = 1 and beta = 0, with C full of NaN
  alphaOnly,          // beta = 0, with C full of NaN
  general,            // on the host
  onDevice,           // general, as floats, doubles or integers
  halvesOnDevice,     // as f16, where the output type allows it
  zeroBetaOnDevice,   // with C full of NaN
  zeroAlphaOnDevice,  // with A full of NaN
};

enum class BiasKind : uint8_t { none, perRow, perColumn };

// Where a kernel has block scales, all but `vectors` put squares on A if it can.
enum class Fp8Scales : uint8_t { vectors, perTensor, none };

struct Sizes {
  int64_t m = 1;
  int64_t n = 1;
  int64_t k = 1;
  int64_t batch = 1;
};

// What a call looks like, whatever its layout and output type.
struct Variant {
  const char* name = "";
  Sizes sizes;
  Placement a = Placement::padded;
  Placement b = Placement::padded;
  Placement d = Placement::padded;
  std::optional<Placement> c;  // empty: C is D
  bool pointerArrays = false;
  Scalars scalars = Scalars::plain;
  Fp8Scales scales = Fp8Scales::vectors;
  BiasKind bias = BiasKind::none;
  Activation activation = Activation::none;
  // Uniform data must be close, and the same bit for bit in a second run. Otherwise the data are
  // small integers, and must match exactly.
  bool uniformData = false;
  // Takes the place of uniform data. Equal rows must also give equal bits.
  std::optional<HardData> hard;
  bool inPanels = false;  // with half of the scratch that the plan would like
  Reduction reduction = Reduction::none;
  int splitK = 1;
  int band = kDefaultBand;
  bool bIsA = false;                               // in memory; so it always is for a gram
  Conjugated conjugates = Conjugated::neither;     // of a complex GEMM's transposed operands
  Conditioning conditioning = Conditioning::good;  // of TRSM, whose data are its right-hand sides
};

// A matrix inside a buffer that has a guard band at each end. All but `bytes` count elements.
struct Storage {
  int64_t first = 0;
  int64_t ld = 0;
  int64_t batchStride = 0;
  int64_t bytes = 0;
  int parts = 1;  // of an element

  Matrix in(const void* buffer, DataType type) const;
};

struct Case {
  Variant variant;
  Problem problem;
  Plan plan;
  Storage a;
  Storage b;
  Storage c;
  Storage d;
  harness::ImaginaryParts imaginary;
};

// Whether the card has the kernel's instructions, and room for a block of it.
bool runsOn(const KernelSpec& spec, const DeviceInfo& device);

// Whether casesFor() has any. Residue kernels multiply what only their method can prepare.
constexpr bool isChecked(const KernelSpec& spec) { return spec.arithmetic != Arithmetic::residues; }

// Lays out the operands of `p` as the variant says, and drops what its types and operation do
// not allow. With kByProducts for a kernel, the plan is the symmetric method.
Case makeCase(Variant variant, Problem p, int kernel);

// Every layout and output type that the kernel takes.
std::vector<std::pair<Layout, DataType>> formsOf(const KernelSpec& spec);

// For a list of cases that takes the four layouts in turn.
constexpr Conjugated conjugationInTurn(size_t turn) {
  return static_cast<Conjugated>(turn / 4 % 4);
}

// The variant in one of those forms, if the kernel can run it so.
std::optional<Case> legalCase(const Variant& variant, std::pair<Layout, DataType> form, int kernel,
                              const DeviceInfo& device, Operation operation = Operation::gemm);

// The variants take turns over the kernel's forms.
std::vector<Case> inTurn(const std::vector<Variant>& variants, int kernel, const DeviceInfo& device,
                         Operation operation = Operation::gemm);

// The legal ones, simplest first; none if the kernel cannot run on `device`.
std::vector<Case> casesFor(const KernelSpec& spec, int kernel, const DeviceInfo& device);

// Those of them that cross each reduction with each kind of hard data.
std::vector<Case> hardCasesFor(int kernel, const DeviceInfo& device);

// Those that ask for lower tiles alone, if the kernel's tiles canFold().
std::vector<Case> lowerTileCasesFor(int kernel, const DeviceInfo& device);

// Those that give a complex kernel one very long side, and each of its short ones.
std::vector<Case> thinCasesFor(int kernel, const DeviceInfo& device);

// All those of a kernel that solves.
std::vector<Case> solveCasesFor(int kernel, const DeviceInfo& device);

// One of TRSM's 16 cases, by the bits of `which`, for a triangle of `size` and that many `sides`.
Problem trsmOf(DataType type, int64_t size, int64_t sides, int which);

// A few that between them pass every barrier of the kernel, and reuse all its shared memory.
std::vector<Case> protocolCasesFor(int kernel, const DeviceInfo& device);

// A problem of these sizes, or as near as the kernel's limits allow, that it may serve.
Problem problemFor(const KernelSpec& spec, Sizes sizes);

// The variant's name, and its hard data if it has any.
std::string describeData(const Variant& variant);

// Such as "bf16 TN 129x257x65 | cluster/3 | one over".
std::string toString(const Case& testCase);

}  // namespace switchblas::checker
