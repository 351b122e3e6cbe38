// Prints the table of FP32 errors in docs/accuracy.md.
#include <fmt/format.h>

#include <exception>

#include "tools/harness/accuracy_survey.hpp"

int main() try {
  using namespace switchblas::harness;
  const Gpu gpu;
  const std::vector<SurveyRow> rows = surveyAccuracy(gpu);
  fmt::print(
      "{}, layout TN, {} sampled outputs. Each cell is the normwise error, then the worst\n"
      "element's error over that element of \\|A\\|\\|B\\|.\n\n"
      "| Data | m = n | k | cuBLAS | Default | Native | The default's kernel |\n"
      "|---|--:|--:|---|---|---|---|\n",
      gpu.device().name, Oracle::kSamples);
  for (const SurveyRow& row : rows) {
    fmt::print("| {} | {} | {} |", row.data, row.problem.m, row.problem.k);
    for (const Error& error : {row.cublas, row.standard, row.native}) {
      fmt::print(" {:.1e}, {:.1e} |", error.normwise, error.elementwise);
    }
    fmt::print(" `{}` |\n", row.kernel);
  }
  return 0;
} catch (const std::exception& error) {
  fmt::print(stderr, "switchblas_accuracy: {}\n", error.what());
  return 1;
}
