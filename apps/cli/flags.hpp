#pragma once

#include <functional>
#include <string>
#include <vector>

#include "cli/options.hpp"

namespace framewell::cli {

/// An option or a positional argument. `set` throws an Error for a value that it cannot take.
struct Flag {
  std::string name;
  std::string value;  ///< What the help calls it. Empty for a switch.
  std::string help;
  std::function<void(const std::string&)> set;
  bool required = false;
  bool repeats = false;
  bool in_order = false;  ///< It repeats, and such flags are set in the order typed.
};

struct FlagGroup {
  std::string title;
  std::vector<Flag> flags;
};

/// A command as its help shows it.
struct Usage {
  std::string name;
  std::string summary;
  std::vector<FlagGroup> groups;
  std::string examples;
};

/// Its flags write into `options`.
Usage usage_of(RunOptions& options);
Usage usage_of(InferOptions& options);
Usage usage_of(InspectOptions& options);
Usage usage_of(CheckCommandOptions& options);
Usage usage_of(BenchOptions& options);

}  // namespace framewell::cli
