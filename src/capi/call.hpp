#pragma once

#include <pthread.h>

#include <stdexcept>
#include <string>
#include <type_traits>

#include <fmt/core.h>

#include <framewell/framewell.h>
#include <framewell/error.hpp>

/// How a call from C ends.
namespace framewell::capi {

/// Has any status, where an Error has only those of the C++ interface.
class Refusal : public std::runtime_error {
 public:
  Refusal(fw_status status, const std::string& message)
      : std::runtime_error(message), status_(status) {}

  fw_status status() const noexcept { return status_; }

 private:
  fw_status status_;
};

template <typename... Args>
[[noreturn]] void refuse(fw_status status, fmt::format_string<Args...> text, Args&&... args) {
  throw Refusal(status, fmt::format(text, std::forward<Args>(args)...));
}

fw_status status_of(ErrorCode code) noexcept;

/// These set the caller's message. The second is for the exception being handled.
fw_status report(fw_status status, fw_error* error) noexcept;
fw_status report_exception(fw_error* error) noexcept;

/// pthread_cancel unwinds a thread, which ends the process if it meets a `catch (...)`.
class CancellationHold {
 public:
  CancellationHold() noexcept { pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &before_); }
  CancellationHold(const CancellationHold&) = delete;
  CancellationHold& operator=(const CancellationHold&) = delete;
  ~CancellationHold() { pthread_setcancelstate(before_, nullptr); }

 private:
  int before_ = PTHREAD_CANCEL_ENABLE;
};

/// The whole of each C function. `work` returns nothing, or a status that is no failure.
template <typename Work>
fw_status guarded(fw_error* error, const Work& work) noexcept {
  const CancellationHold hold;
  try {
    if constexpr (std::is_void_v<decltype(work())>) {
      work();
      return report(FW_OK, error);
    } else {
      return report(work(), error);
    }
  } catch (...) {
    return report_exception(error);
  }
}

}  // namespace framewell::capi
