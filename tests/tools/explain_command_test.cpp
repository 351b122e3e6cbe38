#include <nlohmann/json.hpp>

#include "tests/api/shell.hpp"
#include "tests/support/catch.hpp"

namespace switchblas::test {
namespace {

nlohmann::json explain(const std::string& arguments) {
  const ShellResult result = shell("$BIN/switchblas explain --device h100 --json " + arguments);
  INFO(result.output);
  REQUIRE(result.status == 0);
  return nlohmann::json::parse(result.output);
}

TEST_CASE("explain names the method of every kind of call", "[tools][explain]") {
  const auto complex = explain("--type c32 --layout CN 1024 1024 1024");
  CHECK(complex["method"] == "complex");
  CHECK(complex["kernel"] == explain("--layout TN 2048 1024 2048")["kernel"]);
  CHECK(complex["scratch_bytes"] >= 2048 * 2048 * 4);
  CHECK(complex["candidates"][0]["kernel"].is_null());

  const auto groups = explain("--type bf16 --layout TN --batch 64 4096 1..512 2048");
  CHECK(groups["method"] == "grouped");
  CHECK(groups["kernel"] == "sm90_wgmma_grouped");
  CHECK(!groups.contains("prefers_cublas"));

  const auto scaled = explain("--type fp8_blk 4096 4096 4096");
  CHECK(scaled["method"] == "direct");
  CHECK(scaled["kernel"].get<std::string>().ends_with("_vec"));
}

TEST_CASE("explain takes an epilogue, and says why no kernel serves a call", "[tools][explain]") {
  const auto fused = explain("--type bf16 --layout TN --reads-c --epilogue bias_relu 4096 16 4096");
  CHECK(fused["problem"] == "bf16 TN 4096x16x4096 +C +bias_relu");
  CHECK(fused["source"] == "table");

  const ShellResult odd = shell("$BIN/switchblas explain --device h100 --type fp8_out 100 64 64");
  CHECK(odd.status == 1);
  CHECK(odd.has("FP8 output with odd sizes or addresses"));
}

}  // namespace
}  // namespace switchblas::test
