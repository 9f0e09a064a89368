#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include <framewell/export.hpp>

namespace framewell {

/// Later versions add codes at the end, as they do to every enum.
enum class ErrorCode {
  invalid_argument,    ///< An option, frame or tensor is wrong.
  invalid_model,       ///< The model is missing, damaged or not ONNX.
  unreadable_source,   ///< A file or camera cannot be opened as pictures.
  unsupported,         ///< Valid, but not something that this device or build can do.
  limit_exceeded,      ///< Past a figure in limits.hpp.
  io,                  ///< Reading or writing failed part-way, as on a full disk.
  out_of_memory,       ///< Host, pinned or GPU memory ran out.
  queue_full,          ///< The model has too many requests waiting.
  deadline_exceeded,   ///< The request or wait ran out of time.
  cancelled,           ///< The engine or source was closed first.
  device_unavailable,  ///< The GPU, its driver or a library that it needs is absent.
  device_lost,         ///< The GPU failed for good; only a new process can use it again.
  internal,            ///< A library call failed, or a check of Framewell's own.
  damaged_data,        ///< Packed bytes were changed or cut short, or are not packed at all.
};

FRAMEWELL_API std::string_view to_string(ErrorCode code) noexcept;

/// The one exception type. Its message names the cause and, where there is one, the remedy.
class FRAMEWELL_API Error : public std::runtime_error {
 public:
  Error(ErrorCode code, const std::string& message) : std::runtime_error(message), code_(code) {}

  ErrorCode code() const noexcept { return code_; }

 private:
  ErrorCode code_;
};

}  // namespace framewell
