#include "cli/status.hpp"

#include <new>

namespace framewell::cli {

ExitStatus exit_status(ErrorCode code) noexcept {
  switch (code) {
    case ErrorCode::invalid_argument:
    case ErrorCode::invalid_model:
    case ErrorCode::unreadable_source:
    case ErrorCode::unsupported:
    case ErrorCode::limit_exceeded:
    case ErrorCode::device_unavailable:
    case ErrorCode::damaged_data:
      return ExitStatus::bad_input;
    case ErrorCode::device_lost:
      return ExitStatus::gpu_lost;
    default:
      return ExitStatus::failed;
  }
}

Error caught_error() {
  try {
    throw;
  } catch (const Error& error) {
    return error;
  } catch (const std::bad_alloc&) {
    return {ErrorCode::out_of_memory, "the host is out of memory"};
  } catch (const std::exception& error) {
    return {ErrorCode::internal, error.what()};
  }
}

}  // namespace framewell::cli
