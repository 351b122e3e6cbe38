#include "core/data_type.hpp"

#include "core/names.hpp"

namespace switchblas {

std::string_view nameOf(DataType type) { return kTypeNames.at(static_cast<size_t>(type)); }

std::optional<DataType> parseDataType(std::string_view name) {
  return findName<DataType>(kTypeNames, name);
}

}  // namespace switchblas
