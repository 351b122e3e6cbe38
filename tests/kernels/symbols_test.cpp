// Profilers show a kernel's symbol, and the log shows its name in the catalogue.
#include <unistd.h>

#include <map>
#include <sstream>

#include "kernels/catalogue.hpp"
#include "kernels/parts/launch.hpp"
#include "tests/api/shell.hpp"
#include "tests/support/catch.hpp"

using namespace switchblas;

namespace {

// Of this program's kernels, as its file has them. A kernel's host stub has its symbol.
std::map<std::string, uintptr_t> addressesBySymbol() {
  std::istringstream lines(
      test::shell("nm /proc/" + std::to_string(getpid()) + "/exe | grep -i ' t sm[0-9]'").output);
  std::map<std::string, uintptr_t> addresses;
  uintptr_t address = 0;
  for (std::string kind, symbol; lines >> std::hex >> address >> kind >> symbol;) {
    addresses[symbol] = address;
  }
  return addresses;
}

}  // namespace

TEST_CASE("A kernel's symbol is its name in the catalogue", "[kernels]") {
  const auto addresses = addressesBySymbol();
  const auto specs = kernelSpecs();
  const auto functionOf = [](int index) {
    return reinterpret_cast<uintptr_t>(kernelAt(index).function);
  };
  REQUIRE(addresses.contains(specs.front().name));
  const uintptr_t loadedAt = functionOf(0) - addresses.at(specs.front().name);

  for (int index = 0; index < std::ssize(specs); ++index) {
    if (specs[index].form != Form::real) continue;
    INFO(specs[index].name);
    // Such an entry follows the one whose function it shares.
    const std::string& symbol = specs[specs[index].turnsB ? index - 1 : index].name;
    REQUIRE(addresses.contains(symbol));
    CHECK(functionOf(index) == loadedAt + addresses.at(symbol));
  }
}
