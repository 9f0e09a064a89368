#include <framewell/runtime.hpp>

#include "cli/commands.hpp"
#include "cli/monitor/commands.hpp"
#include "cli/pack/options.hpp"
#include "cli/serve/options.hpp"
#include "cli/warp/options.hpp"

/// The one export of libframewell_commands.so. It takes and returns what main() does.
extern "C" FRAMEWELL_API int framewell_all_commands(int argc, char** argv) {
  using namespace framewell::cli;
  std::vector<Command> commands{
      command_of(run_command),     command_of(serve_command), command_of(infer_command),
      command_of(inspect_command), command_of(check_command), command_of(bench_command),
      command_of(warp_command),    command_of(pack_command),  command_of(unpack_command)};
  for (Command& command : monitor_commands()) commands.push_back(std::move(command));
  return dispatch(argc, argv, commands, framewell::version());
}
