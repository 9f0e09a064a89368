#include <csignal>
#include <string>
#include <vector>

#include "cli/commands.hpp"

int main(int argc, char** argv) {
  using namespace framewell::cli;

  // A closed pipe and a file size limit are handled where the write fails.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);

  const std::vector<std::string> arguments(argv + 1, argv + argc);
  Console console(arguments);
  try {
    return static_cast<int>(dispatch(arguments, console));
  } catch (const std::exception&) {
    const framewell::Error error = caught_error();
    console.log(framewell::LogLevel::error, error.what());
    return static_cast<int>(exit_status(error.code()));
  }
}
