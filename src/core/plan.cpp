#include "core/plan.hpp"

#include "core/names.hpp"

namespace switchblas {

constexpr std::array<std::string_view, 3> kReductionNames{"none", "cluster", "two_pass"};
constexpr std::array<std::string_view, 7> kMethodNames{
    "direct", "f16_pair", "int8_residues", "complex", "grouped", "symmetric", "trsm"};

std::string_view nameOf(MethodId method) { return kMethodNames.at(static_cast<size_t>(method)); }

std::optional<MethodId> parseMethod(std::string_view name) {
  return findName<MethodId>(kMethodNames, name);
}

std::string_view nameOf(Reduction reduction) {
  return kReductionNames.at(static_cast<size_t>(reduction));
}

std::optional<Reduction> parseReduction(std::string_view name) {
  return findName<Reduction>(kReductionNames, name);
}

}  // namespace switchblas
