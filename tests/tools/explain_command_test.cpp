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

TEST_CASE("explain takes the other operations, with the sizes that they leave free",
          "[tools][explain]") {
  const auto herk = explain("--operation herk --type c64 --triangle upper 512 64");
  CHECK(herk["problem"] == "c64 NC 512x512x64 herk upper");
  CHECK(herk["method"] == "symmetric");

  const auto solve = explain("--operation trsm --type f64 --side right --unit-diagonal 1 512");
  CHECK(solve["problem"].get<std::string>().starts_with("f64 NN 1x512x512 trsm right lower unit"));
  CHECK(solve["method"] == "trsm");

  CHECK(!explain("--operation gram --type bf16 64 64").contains("prefers_cublas"));
  CHECK(explain("bench/triangular.csv --operation herk").size() == 2);
}

TEST_CASE("explain takes an epilogue, and says why no kernel serves a call", "[tools][explain]") {
  const auto fused = explain("--type bf16 --layout TN --reads-c --epilogue bias_relu 4096 16 4096");
  CHECK(fused["problem"] == "bf16 TN 4096x16x4096 +C +bias_relu");
  CHECK(fused["source"] == "table");

  const ShellResult odd = shell("$BIN/switchblas explain --device h100 --type fp8_out 100 64 64");
  CHECK(odd.status == 1);
  CHECK(odd.has("FP8 output with odd sizes or addresses"));
}

TEST_CASE("explain takes sizes and types as PyTorch has them", "[tools][explain]") {
  CHECK(explain("--row-major --type torch.bfloat16 --layout NT 16 4096 1024")["problem"] ==
        "bf16 TN 4096x16x1024");
}

TEST_CASE("explain gives a line to each distinct call of a file", "[tools][explain]") {
  const std::string command = "$BIN/switchblas explain --device h100 ";
  const std::string log = "tests/tools/logs/cublaslt_level_2.txt";
  const ShellResult lines = shell(command + log);
  CHECK(lines.status == 0);
  CHECK(lines.count("\nf32 NN 80x96x64 ") == 1);
  CHECK(lines.count("\n") == 1 + 1 + 13);

  const auto halves = explain(log + " --type half,bfloat16 --layout NN 2>/dev/null");
  REQUIRE(halves.size() == 2);
  CHECK(halves[1] == explain("--type f16 --epilogue bias_gelu 512 48 256"));

  const ShellResult odd =
      shell("printf 'type,m,n,k\\nfp8_out,100,64,64\\nf16,8,8,8' | " + command + "/dev/stdin");
  CHECK(odd.status == 1);
  CHECK(odd.has("no kernel   FP8 output with odd sizes"));
  CHECK(odd.has("\nf16 NN 8x8x8 "));
}

TEST_CASE("tune lists a log and row-major sizes as a shape file", "[tools]") {
  const ShellResult result = shell(
      "printf 'M,K,N\\n16,32,64' | $BIN/switchblas tune --list --row-major /dev/stdin "
      "tests/tools/logs/tunableop_results0.csv");
  CHECK(result.status == 0);
  CHECK(result.has("\n,f32,NN,64,16,32,"));
  CHECK(result.has("\ntunableop,bf16,TN,512,32,256,"));
  CHECK(result.has("tunableop_results0.csv: 10 calls from TunableOp rows"));
}

}  // namespace
}  // namespace switchblas::test
