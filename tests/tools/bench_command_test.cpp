// Bad input to `switchblas bench` is named before any GPU is needed.
#include <sys/wait.h>

#include <fstream>
#include <sstream>

#include "tests/support/catch.hpp"
#include "tests/support/temporary_folder.hpp"

namespace {

std::string contentOf(const std::filesystem::path& path) {
  std::ostringstream content;
  content << std::ifstream(path).rdbuf();
  return content.str();
}

}  // namespace

TEST_CASE("bench names its bad input, fails and loses nothing", "[tools]") {
  using Pair = std::pair<std::string, std::string>;
  const auto example = GENERATE(
      Pair{"", "expected a shape file"}, Pair{"8 8", "expected a shape file"},
      Pair{"8 8 x", "k is 'x'"}, Pair{"8 0 8", "n is '0'"},
      Pair{"--type fp4 8 8 8", "type is 'fp4'"}, Pair{"--layout XY 8 8 8", "layout is 'XY'"},
      Pair{"--batch 1.5 8 8 8", "batch is '1.5'"}, Pair{"--frobnicate 8 8 8", "--frobnicate"},
      Pair{"--rounds 0 8 8 8", "--rounds"}, Pair{"--csv --json 8 8 8", "excludes"},
      Pair{"none.csv", "none.csv: No such file"},
      Pair{"bad.csv --csv-file good.csv", "bad.csv:3: n is 'many'"},
      Pair{"good.csv --suite huge", "no row has the suite 'huge'; there are: small"},
      Pair{"good.csv --batch 2", "--batch and --output go with M N K"},
      Pair{"good.csv --csv-file ./good.csv", "./good.csv is the shape file"});
  const switchblas::test::TemporaryFolder folder;
  const std::string good = "suite,m,n,k\nsmall,8,8,8\n";
  std::ofstream(folder / "good.csv") << good;
  std::ofstream(folder / "bad.csv") << good << "small,8,many,8\n";

  const auto program =
      std::filesystem::read_symlink("/proc/self/exe").replace_filename("switchblas");
  std::ostringstream command;
  command << "cd " << folder / "."
          << " && " << program << " bench " << example.first << " 2>errors";
  const int status = std::system(command.str().c_str());  // NOLINT(bugprone-command-processor)
  const std::string errors = contentOf(folder / "errors");
  INFO(example.first << " gave " << errors);
  CHECK((WIFEXITED(status) && WEXITSTATUS(status) != 0));
  CHECK(errors.find(example.second) != std::string::npos);
  CHECK(contentOf(folder / "good.csv") == good);
}
