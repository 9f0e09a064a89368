#pragma once

#include <fmt/core.h>

#include <framewell/error.hpp>

namespace framewell {

template <typename... Args>
[[noreturn]] void fail(ErrorCode code, fmt::format_string<Args...> text, Args&&... args) {
  throw Error(code, fmt::format(text, std::forward<Args>(args)...));
}

/// The exception being handled, as an Error. Call it only inside a catch block.
Error current_error();

}  // namespace framewell
