#include "api/lt_descriptors.hpp"

#include <array>
#include <bitset>
#include <mutex>
#include <string>
#include <vector>

#include "runtime/cublas/real_cublas.hpp"
#include "runtime/immortal.hpp"

namespace switchblas {
namespace {

constexpr int kAttributeLimit = 128;
constexpr size_t kMaxAttributeBytes = 256;

// The functions that cuBLASLt has for one kind of descriptor.
template <class Descriptor>
struct Kind;

template <>
struct Kind<cublasLtMatrixLayout_t> {
  using Attribute = cublasLtMatrixLayoutAttribute_t;
  static constinit inline const auto get = SWITCHBLAS_REAL(cublasLtMatrixLayoutGetAttribute);
  static constinit inline const auto destroy = SWITCHBLAS_REAL(cublasLtMatrixLayoutDestroy);

  static cublasStatus_t create(cublasLtMatrixLayout_t* layout, CublasCopy copy) {
    return SWITCHBLAS_REAL(cublasLtMatrixLayoutCreate).in(copy)(layout, CUDA_R_32F, 1, 1, 1);
  }
};

template <>
struct Kind<cublasLtMatmulDesc_t> {
  using Attribute = cublasLtMatmulDescAttributes_t;
  static constinit inline const auto get = SWITCHBLAS_REAL(cublasLtMatmulDescGetAttribute);
  static constinit inline const auto destroy = SWITCHBLAS_REAL(cublasLtMatmulDescDestroy);

  static cublasStatus_t create(cublasLtMatmulDesc_t* operation, CublasCopy copy) {
    return SWITCHBLAS_REAL(cublasLtMatmulDescCreate)
        .in(copy)(operation, CUBLAS_COMPUTE_32F, CUDA_R_32F);
  }
};

template <class Descriptor>
bool get(Descriptor descriptor, CublasCopy copy, int id, void* value, size_t bytes,
         size_t* needed) {
  const auto attribute = static_cast<typename Kind<Descriptor>::Attribute>(id);
  return Kind<Descriptor>::get.in(copy)(descriptor, attribute, value, bytes, needed) ==
         CUBLAS_STATUS_SUCCESS;
}

struct Default {
  int id = 0;
  std::string bytes;
};
using Defaults = std::vector<Default>;

// Every attribute that the loaded cuBLASLt has, as it is in a fresh descriptor. Asking the library
// finds the attributes of releases later than our headers, too.
template <class Descriptor>
Defaults readDefaults(CublasCopy copy) {
  Defaults defaults;
  Descriptor fresh = nullptr;
  if (Kind<Descriptor>::create(&fresh, copy) != CUBLAS_STATUS_SUCCESS) return defaults;
  for (int id = 0; id < kAttributeLimit; ++id) {
    size_t size = 0;
    if (!get(fresh, copy, id, nullptr, 0, &size)) continue;
    std::string bytes(size, '\0');
    if (get(fresh, copy, id, bytes.data(), size, nullptr))
      defaults.push_back({id, std::move(bytes)});
  }
  Kind<Descriptor>::destroy.in(copy)(fresh);
  return defaults;
}

template <class Descriptor>
const Defaults& defaultsOf(CublasCopy copy) {
  struct Known {
    std::once_flag once;
    Defaults defaults;
  };
  Known& known = immortal<std::array<Known, kMaxCopies>>()[static_cast<size_t>(copy)];
  std::call_once(known.once, [&] { known.defaults = readDefaults<Descriptor>(copy); });
  return known.defaults;
}

template <class Descriptor>
class Reader {
 public:
  Reader(Descriptor descriptor, CublasCopy copy) : descriptor_(descriptor), copy_(copy) {}

  // An attribute that an older cuBLASLt lacks leaves `value` as it is.
  template <class Value>
  void read(int id, Value& value) {
    succeeded_.set(static_cast<size_t>(id),
                   get(descriptor_, copy_, id, &value, sizeof value, nullptr));
  }

  bool restIsDefault() const {
    const Defaults& defaults = defaultsOf<Descriptor>(copy_);
    for (const auto& [id, bytes] : defaults) {
      if (succeeded_.test(static_cast<size_t>(id))) continue;
      std::array<char, kMaxAttributeBytes> value;
      if (bytes.size() > value.size() ||
          !get(descriptor_, copy_, id, value.data(), bytes.size(), nullptr) ||
          std::string_view(value.data(), bytes.size()) != bytes) {
        return false;
      }
    }
    return !defaults.empty();
  }

 private:
  Descriptor descriptor_;
  CublasCopy copy_;
  std::bitset<kAttributeLimit> succeeded_;
};

}  // namespace

LtLayout readLayout(cublasLtMatrixLayout_t layout, CublasCopy copy) {
  LtLayout result;
  Reader reader(layout, copy);
  reader.read(CUBLASLT_MATRIX_LAYOUT_TYPE, result.type);
  reader.read(CUBLASLT_MATRIX_LAYOUT_ORDER, result.order);
  reader.read(CUBLASLT_MATRIX_LAYOUT_ROWS, result.rows);
  reader.read(CUBLASLT_MATRIX_LAYOUT_COLS, result.columns);
  reader.read(CUBLASLT_MATRIX_LAYOUT_LD, result.ld);
  reader.read(CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, result.batch);
  reader.read(CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, result.batchStride);
  reader.read(CUBLASLT_MATRIX_LAYOUT_BATCH_MODE, result.batchMode);
  result.understood = reader.restIsDefault();
  return result;
}

LtOperation readOperation(cublasLtMatmulDesc_t operation, CublasCopy copy) {
  LtOperation result;
  Reader reader(operation, copy);
  reader.read(CUBLASLT_MATMUL_DESC_COMPUTE_TYPE, result.compute);
  reader.read(CUBLASLT_MATMUL_DESC_SCALE_TYPE, result.scaleType);
  reader.read(CUBLASLT_MATMUL_DESC_POINTER_MODE, result.pointerMode);
  reader.read(CUBLASLT_MATMUL_DESC_TRANSA, result.transa);
  reader.read(CUBLASLT_MATMUL_DESC_TRANSB, result.transb);
  reader.read(CUBLASLT_MATMUL_DESC_EPILOGUE, result.epilogue);
  reader.read(CUBLASLT_MATMUL_DESC_BIAS_POINTER, result.bias);
  reader.read(CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE, result.biasStride);
  reader.read(CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE, result.biasType);
  reader.read(CUBLASLT_MATMUL_DESC_A_SCALE_POINTER, result.scaleA.data);
  reader.read(CUBLASLT_MATMUL_DESC_A_SCALE_MODE, result.scaleA.mode);
  reader.read(CUBLASLT_MATMUL_DESC_B_SCALE_POINTER, result.scaleB.data);
  reader.read(CUBLASLT_MATMUL_DESC_B_SCALE_MODE, result.scaleB.mode);
  reader.read(CUBLASLT_MATMUL_DESC_C_SCALE_POINTER, result.scaleC);
  reader.read(CUBLASLT_MATMUL_DESC_D_SCALE_POINTER, result.scaleD);
  reader.read(CUBLASLT_MATMUL_DESC_AMAX_D_POINTER, result.amax);
  reader.read(CUBLASLT_MATMUL_DESC_FAST_ACCUM, result.fastAccumulation);
  reader.read(CUBLASLT_MATMUL_DESC_SM_COUNT_TARGET, result.smTarget);
  result.understood = reader.restIsDefault();
  return result;
}

bool allowsNoReduction(cublasLtMatmulPreference_t preference, CublasCopy copy) {
  static const auto real = SWITCHBLAS_REAL(cublasLtMatmulPreferenceGetAttribute);
  uint32_t mask = CUBLASLT_REDUCTION_SCHEME_MASK;
  real.in(copy)(preference, CUBLASLT_MATMUL_PREF_REDUCTION_SCHEME_MASK, &mask, sizeof mask,
                nullptr);
  return mask == CUBLASLT_REDUCTION_SCHEME_NONE;
}

}  // namespace switchblas
