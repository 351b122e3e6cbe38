// The main() of both test programs.
#include <algorithm>
#include <cstdio>
#include <string_view>

#define CATCH_CONFIG_RUNNER
#include "tests/support/catch.hpp"
#include "tests/support/requirement.hpp"

int main(int argc, char** argv) {
  constexpr int kSkipped = 77;
  Catch::Session tests;
  if (tests.applyCommandLine(argc, argv) != 0) return 2;
  const Catch::ConfigData& options = tests.configData();
  const bool onlyLists = std::any_of(
      argv + 1, argv + argc, [](std::string_view word) { return word.starts_with("--list-"); });
  if (!onlyLists && !options.showHelp && switchblas::test::lacksRequiredGpu()) {
    std::puts("Skipped: these tests need a GPU.");
    return kSkipped;
  }
  const int status = tests.run();
  // Catch2 2 returns the number of failures, which must not read as a skip.
  return status == kSkipped ? 1 : status;
}
