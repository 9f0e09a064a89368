#pragma once

#include <memory>

#include "cli/flags.hpp"
#include "cli/io/console.hpp"
#include "cli/status.hpp"

namespace framewell::cli {

struct Command {
  Usage usage;
  std::function<ExitStatus(Console&)> execute;  ///< With what the usage's flags were given.
};

template <typename Options>
Command command_of(ExitStatus (*execute)(const Options&, Console&)) {
  const auto options = std::make_shared<Options>();
  return {usage_of(*options), [options, execute](Console& console) {
            console.set_level(options->log_level);
            return execute(*options, console);
          }};
}

/// Runs the command that the arguments name, reports any failure, and gives the exit status.
int dispatch(int argc, char** argv, const std::vector<Command>& commands,
             std::string_view version = {});

}  // namespace framewell::cli
