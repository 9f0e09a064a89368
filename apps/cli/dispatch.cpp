#include "cli/dispatch.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include "cli/help_formatter.hpp"
#include "cli/io/output.hpp"
#include "cli/io/text.hpp"

namespace framewell::cli {
namespace {

constexpr std::string_view exit_statuses =
    "Exit status: 0 done, 1 failed while running (in part, too), 2 bad usage or input, 3 GPU lost";

CLI::Option* add_flag(CLI::App& command, const Flag& flag) {
  if (flag.value.empty()) {
    return command.add_flag_callback(
        flag.name, [set = flag.set] { set(""); }, flag.help);
  }
  const auto set_all = [flag](const std::vector<std::string>& values) {
    for (const std::string& value : values) {
      try {
        flag.set(value);
      } catch (const Error& error) {
        fail(error.code(), "{} '{}': {}", flag.name.substr(flag.name.find(',') + 1),
             redacted(value), error.what());
      }
    }
    return true;
  };
  CLI::Option* option = command.add_option(flag.name, set_all, flag.help);
  option->option_text(flag.value)->required(flag.required);
  if (flag.in_order) return option->trigger_on_parse();
  if (!flag.repeats) return option->take_last();
  // CLI11's open-ended lists split "[a,b]" and stop at "--". One that is never full does neither.
  constexpr int more_than_a_command_line_holds = 1 << 24;
  if (option->get_positional()) option->expected(more_than_a_command_line_holds);
  // What follows a program's name is its own, or `watch train --csv data.csv` would write over
  // that.
  if (flag.name == "COMMAND") command.positionals_at_end();
  return option->take_all();
}

// CLI11 would take the next argument as the value, so `--out=$UNSET a.mp4` would write over a.mp4.
void refuse_empty_values(const std::vector<std::string>& arguments) {
  for (const std::string& argument : arguments) {
    if (argument == "--") return;
    if (argument.starts_with("--") && argument.find('=') == argument.size() - 1) {
      refuse("{} needs a value after its sign", argument);
    }
  }
}

void add_command(CLI::App& app, const Command& entry, Console& console, ExitStatus& status) {
  const Usage& usage = entry.usage;
  CLI::App* command = app.add_subcommand(usage.name, usage.summary);
  command->group("Commands");
  command->footer(fmt::format("Examples:\n{}\n\n{}", usage.examples, exit_statuses));
  for (const FlagGroup& group : usage.groups) {
    for (const Flag& flag : group.flags) add_flag(*command, flag)->group(group.title);
  }
  command->callback([&entry, &console, &status] { status = entry.execute(console); });
}

ExitStatus parse_and_run(const std::vector<std::string>& arguments,
                         const std::vector<Command>& known, std::string_view version,
                         Console& console) {
  CLI::App app("Takes many cameras through ONNX vision models, on NVIDIA GPUs or the CPU",
               "framewell");
  app.formatter(std::make_shared<HelpFormatter>());
  app.set_help_flag("-h,--help", "Show this help");
  app.set_version_flag("--version", fmt::format("framewell {}", version), "Show the version");
  app.require_subcommand(0, 1);
  app.footer(
      fmt::format("Examples:\n"
                  "  framewell inspect yolo.onnx\n"
                  "  framewell run --model yolo.onnx --annotate drawn/ door.mp4 rtsp://cam/1\n"
                  "  framewell run --help\n\n{}",
                  exit_statuses));

  ExitStatus status = ExitStatus::done;
  for (const Command& command : known) add_command(app, command, console, status);

  refuse_empty_values(arguments);
  try {
    app.parse(std::vector<std::string>(arguments.rbegin(), arguments.rend()));
    if (app.get_subcommands().empty()) {
      console.print(app.help());
      return ExitStatus::bad_input;
    }
  } catch (const CLI::CallForHelp&) {
    Output().write(app.help());
  } catch (const CLI::CallForVersion& request) {
    Output().write(fmt::format("{}\n", request.what()));
  } catch (const CLI::ParseError& error) {
    const auto commands = app.get_subcommands();
    refuse("{}; see `framewell {}--help`", error.what(),
           commands.empty() ? "" : commands[0]->get_name() + ' ');
  }
  return status;
}

}  // namespace

int dispatch(int argc, char** argv, const std::vector<Command>& commands,
             std::string_view version) {
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  Console console(arguments);
  try {
    return static_cast<int>(parse_and_run(arguments, commands, version, console));
  } catch (const std::exception&) {
    const Error error = caught_error();
    console.log(LogLevel::error, error.what());
    return static_cast<int>(exit_status(error.code()));
  }
}

}  // namespace framewell::cli
