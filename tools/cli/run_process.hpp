// Runs the program of `switchblas run` as a child that stands in for this process.
#pragma once

#include <string>
#include <vector>

namespace switchblas::cli {

// Passes on the signals that arrive meanwhile, and returns the status from waitpid(). A program
// that cannot be started gets a message and a shell's exit status: 127 if missing, else 126.
int runProcess(std::vector<std::string> arguments);

// Whether the program was started, and was not killed.
bool ranToItsEnd(int status);

// Ends this process with the same exit status, or by the same signal.
[[noreturn]] void exitAs(int status);

}  // namespace switchblas::cli
