// Which folder may include which.
#include <filesystem>
#include <fstream>
#include <map>
#include <regex>
#include <set>

#include "tests/support/catch.hpp"

namespace switchblas {
namespace {

namespace fs = std::filesystem;

struct Include {
  std::string file;
  std::string target;
};

std::vector<Include> includesIn(const fs::path& folder) {
  static const std::regex kInclude(R"(#include ["<]([^">]+)[">].*)");
  std::vector<Include> includes;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (!entry.is_regular_file()) continue;
    std::ifstream file(entry.path());
    std::smatch match;
    for (std::string line; std::getline(file, line);) {
      if (line.starts_with('#') && std::regex_match(line, match, kInclude)) {
        includes.push_back({entry.path().string(), match.str(1)});
      }
    }
  }
  return includes;
}

TEST_CASE("Each layer includes only those below it", "[layers]") {
  const std::map<std::string, std::set<std::string>> below{
      {"core", {}},
      {"methods", {"core"}},
      {"kernels", {"core"}},
      {"heuristics", {"core", "methods"}},
      {"runtime", {"core", "methods", "kernels", "heuristics"}},
      {"api", {"core", "kernels", "runtime"}},
      {"tools", {"core", "methods", "kernels", "heuristics", "runtime"}},
      {"bench", {"core", "kernels", "heuristics", "runtime", "tools"}}};
  for (const auto& [layer, allowed] : below) {
    const std::vector<Include> includes = includesIn(fs::exists(layer) ? layer : "src/" + layer);
    REQUIRE(!includes.empty());
    for (const auto& [file, target] : includes) {
      const std::string folder = target.substr(0, target.find('/'));
      const bool isOurs =
          below.contains(folder) || folder == "tests" || folder == "src" || folder == "..";
      INFO(file << " includes " << target);
      CHECK((!isOurs || folder == layer || allowed.contains(folder)));
    }
  }
}

TEST_CASE("What chooses plans knows nothing of CUDA", "[layers]") {
  const std::regex ofCuda("(cuda|cublas|driver_|vector_types).*");
  for (const auto& [file, target] : includesIn(GENERATE("src/core", "src/methods", "heuristics"))) {
    INFO(file << " includes " << target);
    CHECK(!std::regex_match(target, ofCuda));
  }
}

}  // namespace
}  // namespace switchblas
