#pragma once

#include <fmt/core.h>

#include <framewell/error.hpp>

namespace framewell::cli {

enum class ExitStatus { done = 0, failed = 1, bad_input = 2, gpu_lost = 3 };

ExitStatus exit_status(ErrorCode code) noexcept;

/// The exception being handled, as an Error. Call it only inside a catch block.
Error caught_error();

template <typename... Args>
[[noreturn]] void fail(ErrorCode code, fmt::format_string<Args...> text, Args&&... args) {
  throw Error(code, fmt::format(text, std::forward<Args>(args)...));
}

/// For bad usage.
template <typename... Args>
[[noreturn]] void refuse(fmt::format_string<Args...> text, Args&&... args) {
  fail(ErrorCode::invalid_argument, text, std::forward<Args>(args)...);
}

}  // namespace framewell::cli
