#pragma once

#include "core/clock.hpp"

namespace framewell {
namespace detail {

/// A point in a stream's work. One that was never recorded counts as done.
class Event {
 public:
  Event() = default;
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  virtual ~Event() = default;

  /// Throws if the device has failed.
  virtual bool done() const = 0;

  /// Sleeps between polls: the driver's own waits have no deadline, and either spin a core or hold
  /// a lock that other threads need. Throws ErrorCode::deadline_exceeded.
  void wait(Deadline deadline = gpu_deadline()) const;
};

}  // namespace detail

using detail::Event;

}  // namespace framewell
