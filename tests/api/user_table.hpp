#pragma once

#include "heuristics/table.hpp"
#include "tests/api/observe.hpp"
#include "tests/api/product.hpp"
#include "tests/support/temporary_folder.hpp"

namespace switchblas::test {

// A user's table with one row, which times make worth forwarding or not.
class OneRow {
 public:
  OneRow(const Product& product, std::string_view kernel, Plan plan, float slowdown) {
    constexpr float kCublasMicroseconds = 100;
    Problem problem = product.problem;
    setAlignments(problem, product.operands);
    Table table{product.gpu.device()};
    table.put({problem, plan, slowdown * kCublasMicroseconds, kCublasMicroseconds}, kernel);
    saveTable(table, folder_ / "table.json");
    REQUIRE(switchblasLoadTable((folder_ / "table.json").c_str()) == CUBLAS_STATUS_SUCCESS);
  }
  OneRow(const OneRow&) = delete;
  OneRow& operator=(const OneRow&) = delete;
  ~OneRow() { switchblasLoadTable(nullptr); }

 private:
  TemporaryFolder folder_;
};

}  // namespace switchblas::test
