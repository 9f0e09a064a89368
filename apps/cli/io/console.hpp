#pragma once

#include <functional>
#include <mutex>
#include <string>
#include <string_view>
#include <vector>

#include <framewell/log.hpp>

namespace framewell::cli {

/// Standard error: messages, and on a terminal a progress line below them. Safe from any thread.
class Console {
 public:
  /// No message will show the password of a URL among the `arguments`.
  explicit Console(const std::vector<std::string>& arguments);
  Console(const Console&) = delete;
  Console& operator=(const Console&) = delete;
  ~Console();

  /// Call it before any other thread writes. At the level of errors, no progress is shown either.
  void set_level(LogLevel level) { level_ = level; }

  /// One line, whatever the text holds.
  void log(LogLevel level, std::string_view text);
  /// The same, without a level's prefix and at any level.
  void say(std::string_view text);
  bool quiet() const noexcept { return level_ == LogLevel::error; }
  /// Text that is already fit for a terminal.
  void print(std::string_view text);
  /// Replaces the progress line, or with no text removes it.
  void progress(std::string_view ascii);
  /// Takes the progress line off the screen while `write` writes there.
  void above_progress(const std::function<void()>& write);

 private:
  std::vector<std::string> secret_arguments_;
  bool on_terminal_;
  LogLevel level_ = LogLevel::warning;
  std::mutex mutex_;
  std::string progress_;
};

}  // namespace framewell::cli
