#include "tools/cli/run_process.hpp"

#include <fmt/format.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <iostream>
#include <system_error>

namespace switchblas::cli {
namespace {

constexpr int kCannotExecute = 126;
constexpr int kNotFound = 127;
constexpr int kSignalBase = 128;

sigset_t setOf(std::initializer_list<int> signals) {
  sigset_t set;
  sigemptyset(&set);
  for (const int signal : signals) sigaddset(&set, signal);
  return set;
}

[[noreturn]] void become(std::vector<std::string>& arguments) {
  prctl(PR_SET_PDEATHSIG, SIGKILL);  // the one signal that cannot be passed on
  std::vector<char*> pointers;
  pointers.reserve(arguments.size() + 1);
  for (std::string& argument : arguments) pointers.push_back(argument.data());
  pointers.push_back(nullptr);
  execvp(pointers.front(), pointers.data());
  const int error = errno;
  // Not fmt::print, which would throw, and lose the exit status, if standard error were closed.
  std::cerr << fmt::format("switchblas: cannot run {}: {}\n", pointers.front(),
                           std::strerror(error));
  _exit(error == ENOENT ? kNotFound : kCannotExecute);
}

}  // namespace

int runProcess(std::vector<std::string> arguments) {
  const sigset_t awaited =
      setOf({SIGCHLD, SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM});
  sigset_t before;
  std::signal(SIGCHLD, SIG_DFL);
  sigprocmask(SIG_BLOCK, &awaited, &before);
  const pid_t child = fork();
  if (child < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (child == 0) {
    sigprocmask(SIG_SETMASK, &before, nullptr);
    become(arguments);
  }

  int status = 0;
  while (waitpid(child, &status, WNOHANG) == 0) {
    siginfo_t info{};
    const int signal = sigwaitinfo(&awaited, &info);
    // The terminal sends Ctrl-C and Ctrl-\ to the child as well.
    const bool fromKeyboard = info.si_code == SI_KERNEL && (signal == SIGINT || signal == SIGQUIT);
    if (signal > 0 && signal != SIGCHLD && !fromKeyboard) kill(child, signal);
  }
  return status;
}

bool ranToItsEnd(int status) {
  return WIFEXITED(status) && WEXITSTATUS(status) != kCannotExecute &&
         WEXITSTATUS(status) != kNotFound;
}

void exitAs(int status) {
  if (WIFEXITED(status)) std::exit(WEXITSTATUS(status));
  const int signal = WTERMSIG(status);
  const rlimit noCore{};  // ours would replace the program's
  setrlimit(RLIMIT_CORE, &noCore);
  std::signal(signal, SIG_DFL);
  const sigset_t only = setOf({signal});
  sigprocmask(SIG_UNBLOCK, &only, nullptr);
  std::raise(signal);
  std::exit(kSignalBase + signal);
}

}  // namespace switchblas::cli
