// What can be learned about a program's file without running it.
#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace switchblas::doctor {

// As a shell finds a command. Links stay unresolved, because they tell Python its environment.
std::optional<std::filesystem::path> findProgram(const std::string& name);

bool isElf(const std::filesystem::path& file);

// The program that a script's "#!" line names, directly or through env.
std::optional<std::string> interpreterOf(const std::filesystem::path& file);

bool holdsText(const std::filesystem::path& file, std::string_view text);

struct Dependency {
  std::string name;
  std::filesystem::path path;  // empty if the loader cannot find it
};

// In the loader's order of search. Empty for a statically linked program.
std::vector<Dependency> dependenciesOf(const std::filesystem::path& file);

// The interpreter's prefix, then its module folders. This runs it, but imports nothing.
std::vector<std::filesystem::path> foldersOfPython(const std::filesystem::path& python);

}  // namespace switchblas::doctor
