#include "api/lt_descriptors.hpp"

#include <array>
#include <bitset>
#include <string>
#include <vector>

#include "runtime/cublas/real_cublas.hpp"

namespace switchblas {
namespace {

constexpr int kAttributeLimit = 128;
constexpr size_t kMaxAttributeBytes = 256;

constinit const auto getOfLayout = SWITCHBLAS_REAL(cublasLtMatrixLayoutGetAttribute);
constinit const auto getOfOperation = SWITCHBLAS_REAL(cublasLtMatmulDescGetAttribute);

bool get(cublasLtMatrixLayout_t layout, int id, void* value, size_t bytes, size_t* needed) {
  const auto attribute = static_cast<cublasLtMatrixLayoutAttribute_t>(id);
  return getOfLayout(layout, attribute, value, bytes, needed) == CUBLAS_STATUS_SUCCESS;
}

bool get(cublasLtMatmulDesc_t operation, int id, void* value, size_t bytes, size_t* needed) {
  const auto attribute = static_cast<cublasLtMatmulDescAttributes_t>(id);
  return getOfOperation(operation, attribute, value, bytes, needed) == CUBLAS_STATUS_SUCCESS;
}

struct Default {
  int id = 0;
  std::string bytes;
};
using Defaults = std::vector<Default>;

// Every attribute that the loaded cuBLASLt has, as it is in a fresh descriptor. Asking the library
// finds the attributes of releases later than our headers, too.
template <class Descriptor, class Create, class Destroy, class... Arguments>
const Defaults* defaultsOf(const Create& create, const Destroy& destroy, Arguments... arguments) {
  auto* defaults = new Defaults;
  Descriptor fresh = nullptr;
  if (create(&fresh, arguments...) != CUBLAS_STATUS_SUCCESS) return defaults;
  for (int id = 0; id < kAttributeLimit; ++id) {
    size_t size = 0;
    if (!get(fresh, id, nullptr, 0, &size)) continue;
    std::string bytes(size, '\0');
    if (get(fresh, id, bytes.data(), size, nullptr)) defaults->push_back({id, std::move(bytes)});
  }
  destroy(fresh);
  return defaults;
}

template <class Descriptor>
class Reader {
 public:
  explicit Reader(Descriptor descriptor) : descriptor_(descriptor) {}

  // An attribute that an older cuBLASLt lacks leaves `value` as it is.
  template <class Value>
  void read(int id, Value& value) {
    succeeded_.set(static_cast<size_t>(id), get(descriptor_, id, &value, sizeof value, nullptr));
  }

  void ignore(int id) { succeeded_.set(static_cast<size_t>(id)); }

  bool restIsDefault(const Defaults& defaults) const {
    for (const auto& [id, bytes] : defaults) {
      if (succeeded_.test(static_cast<size_t>(id))) continue;
      std::array<char, kMaxAttributeBytes> value;
      if (bytes.size() > value.size() ||
          !get(descriptor_, id, value.data(), bytes.size(), nullptr) ||
          std::string_view(value.data(), bytes.size()) != bytes) {
        return false;
      }
    }
    return !defaults.empty();
  }

 private:
  Descriptor descriptor_;
  std::bitset<kAttributeLimit> succeeded_;
};

}  // namespace

LtLayout readLayout(cublasLtMatrixLayout_t layout) {
  static const Defaults* const defaults = defaultsOf<cublasLtMatrixLayout_t>(
      SWITCHBLAS_REAL(cublasLtMatrixLayoutCreate), SWITCHBLAS_REAL(cublasLtMatrixLayoutDestroy),
      CUDA_R_32F, 1, 1, 1);
  LtLayout result;
  Reader reader(layout);
  reader.read(CUBLASLT_MATRIX_LAYOUT_TYPE, result.type);
  reader.read(CUBLASLT_MATRIX_LAYOUT_ORDER, result.order);
  reader.read(CUBLASLT_MATRIX_LAYOUT_ROWS, result.rows);
  reader.read(CUBLASLT_MATRIX_LAYOUT_COLS, result.columns);
  reader.read(CUBLASLT_MATRIX_LAYOUT_LD, result.ld);
  reader.read(CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, result.batch);
  reader.read(CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, result.batchStride);
  reader.read(CUBLASLT_MATRIX_LAYOUT_BATCH_MODE, result.batchMode);
  result.understood = reader.restIsDefault(*defaults);
  return result;
}

LtOperation readOperation(cublasLtMatmulDesc_t operation) {
  static const Defaults* const defaults = defaultsOf<cublasLtMatmulDesc_t>(
      SWITCHBLAS_REAL(cublasLtMatmulDescCreate), SWITCHBLAS_REAL(cublasLtMatmulDescDestroy),
      CUBLAS_COMPUTE_32F, CUDA_R_32F);
  LtOperation result;
  Reader reader(operation);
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
  reader.ignore(CUBLASLT_MATMUL_DESC_SM_COUNT_TARGET);  // a hint
  result.understood = reader.restIsDefault(*defaults);
  return result;
}

}  // namespace switchblas
