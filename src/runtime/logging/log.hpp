// All that the library ever prints goes through here.
#pragma once

#include <filesystem>
#include <string>

namespace switchblas {

// Prints `message` to stderr, unless it has been printed before.
void warn(const std::string& message);

// Sends later log lines to the end of `path`, not to stderr. Throws if it cannot be opened.
void logToFile(const std::filesystem::path& path);

void logLine(const std::string& line);

}  // namespace switchblas
