#pragma once

#include <fmt/core.h>

#include <memory>
#include <string_view>

#include <framewell/log.hpp>

namespace framewell {

/// A handle to the user's sink. Copies share it; the default one drops everything.
class Log {
 public:
  Log() = default;
  Log(LogSink sink, LogLevel level);

  template <typename... Args>
  void debug(fmt::format_string<Args...> text, Args&&... args) const {
    write(LogLevel::debug, text, fmt::make_format_args(args...));
  }
  template <typename... Args>
  void info(fmt::format_string<Args...> text, Args&&... args) const {
    write(LogLevel::info, text, fmt::make_format_args(args...));
  }
  template <typename... Args>
  void warning(fmt::format_string<Args...> text, Args&&... args) const {
    write(LogLevel::warning, text, fmt::make_format_args(args...));
  }
  template <typename... Args>
  void error(fmt::format_string<Args...> text, Args&&... args) const {
    write(LogLevel::error, text, fmt::make_format_args(args...));
  }

 private:
  void write(LogLevel level, fmt::string_view text, fmt::format_args args) const noexcept;

  struct State;
  std::shared_ptr<State> state_;
};

}  // namespace framewell
