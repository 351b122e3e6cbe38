#include "tools/doctor/inspect.hpp"

#include <unistd.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <sstream>

namespace switchblas::doctor {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> split(const std::string& text, char separator) {
  std::vector<std::string> parts;
  std::istringstream stream(text);
  for (std::string part; std::getline(stream, part, separator);) parts.push_back(part);
  return parts;
}

std::string forShell(const fs::path& path) {
  std::string text = "'";
  for (const char c : path.string()) text += c == '\'' ? "'\\''" : std::string(1, c);
  return text + "'";
}

std::vector<std::string> linesFrom(const std::string& command) {
  // NOLINTNEXTLINE(bugprone-command-processor): all that the user typed is quoted
  FILE* const pipe = popen((command + " </dev/null 2>/dev/null").c_str(), "r");
  if (pipe == nullptr) throw std::runtime_error("cannot start a shell");
  std::string output;
  for (int byte = std::fgetc(pipe); byte != EOF; byte = std::fgetc(pipe)) {
    output += static_cast<char>(byte);
  }
  pclose(pipe);
  return split(output, '\n');
}

std::string firstLineOf(const fs::path& file) {
  std::array<char, 256> line{};  // the kernel reads no more of a "#!" line
  std::ifstream(file).getline(line.data(), line.size());
  return line.data();
}

}  // namespace

std::optional<fs::path> findProgram(const std::string& name) {
  std::error_code ignored;
  const char* const search = std::getenv("PATH");
  if (name.find('/') == std::string::npos && search != nullptr) {
    for (const fs::path folder : split(search, ':')) {
      const fs::path file = folder / name;
      if (fs::is_regular_file(file, ignored) && access(file.c_str(), X_OK) == 0) {
        return fs::absolute(file);
      }
    }
  }
  if (!fs::is_regular_file(name, ignored) || access(name.c_str(), R_OK) != 0) return std::nullopt;
  return fs::absolute(name);
}

bool isElf(const fs::path& file) { return firstLineOf(file).starts_with("\177ELF"); }

std::optional<std::string> interpreterOf(const fs::path& file) {
  const std::string line = firstLineOf(file);
  if (!line.starts_with("#!")) return std::nullopt;
  std::istringstream words(line.substr(2));
  for (std::string word; words >> word;) {
    const bool belongsToEnv = fs::path(word).filename() == "env" || word.starts_with('-') ||
                              word.find('=') != std::string::npos;
    if (!belongsToEnv) return word;
  }
  return std::nullopt;
}

bool holdsText(const fs::path& file, std::string_view text) {
  constexpr std::streamsize kBlock = 1 << 20;
  std::ifstream stream(file, std::ios::binary);
  std::vector<char> block(kBlock);
  while (true) {
    stream.read(block.data(), kBlock);
    if (memmem(block.data(), stream.gcount(), text.data(), text.size()) != nullptr) return true;
    if (!stream) return false;
    stream.seekg(-std::ssize(text), std::ios::cur);  // the text may straddle two blocks
  }
}

// ldd prints "<tab>NAME => PATH (ADDRESS)", or "<tab>NAME => not found".
std::vector<Dependency> dependenciesOf(const fs::path& file) {
  constexpr std::string_view kArrow = " => ";
  std::vector<Dependency> dependencies;
  // $ORIGIN is the folder of the file itself, not of a link to it.
  for (const std::string& line : linesFrom("ldd " + forShell(fs::canonical(file)))) {
    const size_t arrow = line.find(kArrow);
    if (arrow == std::string::npos) continue;
    const std::string place = line.substr(arrow + kArrow.size());
    const size_t address = place.rfind(" (0x");
    dependencies.push_back(
        {line.substr(1, arrow - 1), address == std::string::npos ? "" : place.substr(0, address)});
  }
  return dependencies;
}

std::vector<fs::path> foldersOfPython(const fs::path& python) {
  const std::vector<std::string> lines = linesFrom(
      forShell(python) + R"( -c 'import sys; print("\n".join([sys.prefix] + sys.path))')");
  return {lines.begin(), lines.end()};
}

}  // namespace switchblas::doctor
