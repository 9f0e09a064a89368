#include <dlfcn.h>

#include <csignal>
#include <filesystem>

#include "cli/monitor/commands.hpp"

// Loading FFmpeg's libraries can take as long as all of nvidia-smi, so this program holds only the
// monitor's commands, and opens a module for the others.
int main(int argc, char** argv) {
  using namespace framewell::cli;

  // A closed pipe and a file size limit are handled where the write fails.
  std::signal(SIGPIPE, SIG_IGN);
  std::signal(SIGXFSZ, SIG_IGN);

  const std::vector<Command> commands = monitor_commands();
  for (const Command& command : commands) {
    if (argc > 1 && command.usage.name == argv[1]) return dispatch(argc, argv, commands);
  }
  std::error_code ignored;
  const auto folder = std::filesystem::read_symlink("/proc/self/exe", ignored).parent_path();
  const auto path = folder / "../lib/framewell/libframewell_commands.so";
  void* module = dlopen(path.c_str(), RTLD_LAZY | RTLD_GLOBAL);
  void* entry = module != nullptr ? dlsym(module, "framewell_all_commands") : nullptr;
  if (entry != nullptr) return reinterpret_cast<int (*)(int, char**)>(entry)(argc, argv);
  Console({}).log(framewell::LogLevel::error,
                  fmt::format("the installation is incomplete: {}", dlerror()));
  return static_cast<int>(ExitStatus::failed);
}
