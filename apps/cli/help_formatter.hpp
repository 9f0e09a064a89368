#pragma once

#include <CLI/Formatter.hpp>

#include "cli/values.hpp"

namespace framewell::cli {

/// Wraps descriptions, and leaves out the arity and policy that CLI11 shows for each option.
class HelpFormatter : public CLI::Formatter {
 public:
  HelpFormatter() {
    column_width(name_width);
    label("SUBCOMMAND", "COMMAND");
  }

  std::string make_group(std::string title, bool positional,
                         std::vector<const CLI::Option*> options) const override {
    std::string text = CLI::Formatter::make_group(title, positional, std::move(options));
    // CLI11 follows every group of options but the last with a blank line of its own.
    return positional || title == "Options" ? text : text.substr(1);
  }

  std::string make_option_usage(const CLI::Option* option) const override {
    return option->get_name(true) + (option->get_expected_max() > 1 ? "..." : "");
  }

  std::string make_option_opts(const CLI::Option* option) const override {
    const bool shown = !option->get_positional() && !option->get_option_text().empty();
    return shown ? " " + option->get_option_text() : "";
  }

  std::string make_option_desc(const CLI::Option* option) const override {
    const bool marked = option->get_required() && !option->get_positional();
    const std::string description = option->get_description() + (marked ? " (required)" : "");
    std::string text;
    std::size_t line_start = 0;
    for (const std::string_view word : split(description, " ")) {
      if (name_width + text.size() - line_start + word.size() >= page_width) {
        text += '\n';
        line_start = text.size();
      } else if (!text.empty()) {
        text += ' ';
      }
      text += word;
    }
    return text;
  }

 private:
  static constexpr std::size_t name_width = 26;
  static constexpr std::size_t page_width = 100;
};

}  // namespace framewell::cli
