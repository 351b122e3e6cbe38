#include "core/data_type.hpp"

#include "core/names.hpp"

namespace switchblas {

constexpr std::array<std::string_view, 9> kTypeNames{"f16", "bf16", "f32",       "f64",      "i8",
                                                     "i32", "e4m3", "e4m3_e5m2", "e5m2_e4m3"};

std::string_view nameOf(DataType type) { return kTypeNames.at(static_cast<size_t>(type)); }

std::optional<DataType> parseDataType(std::string_view name) {
  return findName<DataType>(kTypeNames, name);
}

}  // namespace switchblas
