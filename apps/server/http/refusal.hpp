#pragma once

#include <stdexcept>
#include <string>
#include <utility>

#include <fmt/core.h>

#include <framewell/error.hpp>

namespace framewell::server {

enum class Status {
  ok = 200,
  created = 201,
  bad_request = 400,
  unauthorized = 401,
  forbidden = 403,
  not_found = 404,
  wrong_method = 405,
  too_slow = 408,
  conflict = 409,
  too_large = 413,
  wrong_media = 415,
  too_many = 429,
  header_too_large = 431,
  failed = 500,
  unavailable = 503,
  timed_out = 504,
};

/// A failure with its status. The client gets {"error": MESSAGE}.
class Refusal : public std::runtime_error {
 public:
  Refusal(Status status, const std::string& message)
      : std::runtime_error(message), status_(status) {}

  Status status() const noexcept { return status_; }

 private:
  Status status_;
};

template <typename... Args>
[[noreturn]] void refuse(Status status, fmt::format_string<Args...> text, Args&&... args) {
  throw Refusal(status, fmt::format(text, std::forward<Args>(args)...));
}

Status status_of(ErrorCode code);

/// The exception being handled; an Error's code gives the status. Call it only in a catch block.
Refusal caught_refusal();

}  // namespace framewell::server
