#include "heuristics/model_constants.hpp"

namespace switchblas {

Factors operator*(Factors left, const Factors& right) {
  for (size_t term = 0; term < kTermNames.size(); ++term) left.values[term] *= right.values[term];
  return left;
}

Scopes scopesOf(const KernelSpec& spec) {
  const DataType input = spec.input == DataType::f16 ? DataType::bf16 : spec.input;
  std::string family(spec.family);
  family.append("/").append(nameOf(input)).append("/").append(nameOf(spec.arithmetic));
  return {"all", family, spec.twinName};
}

Factors factorsOf(const ModelConstants& constants, const KernelSpec& spec) {
  Factors product;
  for (const std::string& scope : scopesOf(spec)) {
    const auto entry = constants.find(scope);
    if (entry != constants.end()) product = product * entry->second;
  }
  return product;
}

}  // namespace switchblas
