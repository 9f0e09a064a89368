#include "server/http/refusal.hpp"

#include <new>

namespace framewell::server {

Status status_of(ErrorCode code) {
  switch (code) {
    case ErrorCode::invalid_argument:
    case ErrorCode::invalid_model:
    case ErrorCode::unreadable_source:
    case ErrorCode::unsupported:
    case ErrorCode::damaged_data:
      return Status::bad_request;
    case ErrorCode::limit_exceeded:
      return Status::too_large;
    case ErrorCode::queue_full:
      return Status::too_many;
    case ErrorCode::deadline_exceeded:
      return Status::timed_out;
    case ErrorCode::cancelled:
    case ErrorCode::out_of_memory:
    case ErrorCode::device_unavailable:
    case ErrorCode::device_lost:
      return Status::unavailable;
    default:
      return Status::failed;
  }
}

Refusal caught_refusal() {
  try {
    throw;
  } catch (const Refusal& refusal) {
    return refusal;
  } catch (const Error& error) {
    return {status_of(error.code()), error.what()};
  } catch (const std::bad_alloc&) {
    return {Status::unavailable, "the server is out of memory"};
  } catch (const std::exception& error) {
    return {Status::failed, error.what()};
  }
}

}  // namespace framewell::server
