#pragma once

#include <cstdint>
#include <memory>

#include <framewell/frame.hpp>
#include <framewell/tensor.hpp>

#include "core/event.hpp"
#include "core/pixel_layout.hpp"

namespace framewell {

/// An ordered queue of work. Every call works whatever device or context the thread has current.
/// Its destructor waits for the work, so declare it after the buffers that the work uses.
class Stream {
 public:
  Stream() = default;
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  virtual ~Stream() = default;

  /// What a Location calls it: the cudaStream_t, or null on the host.
  virtual void* handle() const noexcept = 0;

  /// Between host, pinned and this device's memory, in any direction.
  virtual void copy(void* to, const void* from, std::int64_t bytes) = 0;
  /// Within this device's memory, as is the next. Only the source's pitch may be negative.
  virtual void copy_rows(void* to, std::int64_t to_pitch, const Plane& from, PlaneSize size) = 0;
  /// Writes a tensor's elements densely, whatever its strides.
  virtual void gather(void* to, const Tensor& from) = 0;

  virtual void record(Event& event) = 0;
  /// Holds later work until the event is done; the host does not wait.
  virtual void wait(const Event& event) = 0;
  /// Returns once all work so far is done.
  virtual void finish(Deadline deadline = gpu_deadline()) = 0;

  /// Keeps `memory` until a later finish() succeeds, and for good if the work never ends. It is
  /// for what unfinished work still uses when a wait has failed.
  virtual void hold(std::shared_ptr<const void> memory) = 0;
};

}  // namespace framewell
