#include "cli/io/console.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <cstdio>

#include <fmt/core.h>

#include <framewell/video.hpp>

#include "cli/io/text.hpp"

namespace framewell::cli {
namespace {

constexpr std::string_view erase_line = "\r\x1b[K";

// A failure is ignored, as there is nowhere left to report it.
void put(std::string_view text) { std::fwrite(text.data(), 1, text.size(), stderr); }

std::size_t terminal_columns() {
  winsize size{};
  return ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : 80;
}

void replace_all(std::string& text, const std::string& from, const std::string& to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size())) {
    text.replace(at, from.size(), to);
  }
}

}  // namespace

Console::Console(const std::vector<std::string>& arguments)
    : on_terminal_(isatty(STDERR_FILENO) == 1) {
  for (const std::string& argument : arguments) {
    if (redacted(argument) != argument) secret_arguments_.push_back(argument);
  }
}

Console::~Console() {
  if (!progress_.empty()) put(erase_line);
}

void Console::log(LogLevel level, std::string_view text) {
  if (level < level_) return;
  constexpr std::array<std::string_view, 4> prefixes{"debug: ", "", "warning: ", "error: "};
  say(fmt::format("{}{}", prefixes.at(static_cast<std::size_t>(level)), text));
}

void Console::say(std::string_view text) {
  // Within a sentence it is not clear where a URL ends, but an argument's ends are known.
  std::string message(text);
  for (const std::string& secret : secret_arguments_) {
    replace_all(message, secret, redacted(secret));
  }
  print(fmt::format("framewell: {}\n", printable(without_passwords(message))));
}

void Console::print(std::string_view text) {
  above_progress([&] { put(text); });
}

void Console::progress(std::string_view ascii) {
  if (!on_terminal_ || quiet()) return;
  const std::lock_guard lock(mutex_);
  if (ascii.empty() && progress_.empty()) return;
  // A line that wrapped could not be erased.
  progress_ = ascii.substr(0, terminal_columns() - 1);
  put(std::string(erase_line) + progress_);
}

void Console::above_progress(const std::function<void()>& write) {
  const std::lock_guard lock(mutex_);
  if (!progress_.empty()) put(erase_line);
  write();
  put(progress_);
}

}  // namespace framewell::cli
