#include "capi/call.hpp"

#include <new>

#include <framewell/runtime.hpp>

#include "capi/arguments.hpp"
#include "text/escape.hpp"

namespace framewell::capi {
namespace {

fw_status with_message(fw_status status, const char* message, fw_error* error) noexcept {
  if (error == nullptr) return status;
  try {
    fill_text(error->message, valid_utf8(message));
  } catch (const std::bad_alloc&) {
    fill_text(error->message, fw_status_name(status));
  }
  return status;
}

}  // namespace

fw_status status_of(ErrorCode code) noexcept {
  static_assert(FW_INVALID_ARGUMENT - static_cast<int>(ErrorCode::damaged_data) == FW_DAMAGED_DATA);
  return FW_INVALID_ARGUMENT - static_cast<fw_status>(code);
}

fw_status report(fw_status status, fw_error* error) noexcept {
  const char* message = status == FW_TIMEOUT ? "nothing came in time"
                        : status == FW_END   ? "there is no more"
                                             : "";
  if (error != nullptr) fill_text(error->message, message);
  return status;
}

fw_status report_exception(fw_error* error) noexcept {
  try {
    throw;
  } catch (const Refusal& refusal) {
    return with_message(refusal.status(), refusal.what(), error);
  } catch (const Error& failure) {
    return with_message(status_of(failure.code()), failure.what(), error);
  } catch (const std::bad_alloc&) {
    return with_message(FW_OUT_OF_MEMORY, "the host is out of memory", error);
  } catch (const std::exception& other) {
    return with_message(FW_INTERNAL, other.what(), error);
  } catch (...) {
    return with_message(FW_INTERNAL, "an exception of unknown type", error);
  }
}

}  // namespace framewell::capi

using namespace framewell;
using namespace framewell::capi;

// Both views are of literals, which end in a 0.
const char* fw_version() { return version().data(); }

const char* fw_status_name(fw_status status) {
  switch (status) {
    case FW_OK:
      return "ok";
    case FW_TIMEOUT:
      return "timeout";
    case FW_END:
      return "end";
    case FW_TOO_SHORT:
      return "too_short";
    case FW_BAD_HANDLE:
      return "bad_handle";
    default:
      if (status > 0) return "unknown";
      return to_string(static_cast<ErrorCode>(FW_INVALID_ARGUMENT - status)).data();
  }
}

std::int32_t fw_interface_version() { return FW_INTERFACE_VERSION; }
