#include "cli/shared_flags.hpp"

namespace framewell::cli {
namespace {

using Text = const std::string&;

}  // namespace

Flag path(std::string name, std::string value, std::string help, std::filesystem::path& target) {
  return {std::move(name), std::move(value), std::move(help), [&target](Text text) {
            if (text.empty()) refuse("expected a path");
            // A camera's URL that lands here would put its password in a folder's name.
            if (without_passwords(text) != text) refuse("expected a path, not a URL");
            target = text;
          }};
}

Flag list(std::string name, std::string value, std::string help, std::vector<std::string>& target) {
  return {.name = std::move(name),
          .value = std::move(value),
          .help = std::move(help),
          .set = [&target](Text text) { target.push_back(text); },
          .repeats = true};
}

Flag required(Flag flag) {
  flag.required = true;
  return flag;
}

Flag json_flag(std::string help, CommonOptions& options) {
  return {"--json", "", std::move(help), [&options](Text) { options.json = true; }};
}

FlagGroup remembered(FlagGroup group, CommonOptions& options) {
  for (Flag& flag : group.flags) {
    flag.set = [set = flag.set, name = flag.name, &options](Text text) {
      set(text);
      options.given.emplace_back(name, text);
    };
  }
  return group;
}

FlagGroup message_flags(CommonOptions& options) {
  return {"Messages",
          {{"-v,--verbose", "", "Also log the warm-up and the library's decisions",
            [&options](Text) { options.log_level = LogLevel::debug; }},
           {"-q,--quiet", "", "Show only errors",
            [&options](Text) { options.log_level = LogLevel::error; }}}};
}

}  // namespace framewell::cli
