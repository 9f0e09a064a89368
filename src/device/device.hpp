#pragma once

#include <memory>
#include <string>

#include "core/event.hpp"
#include "device/buffer.hpp"
#include "device/ledger.hpp"

namespace framewell {

/// An ordered queue of work. Every call works whatever device or context the thread has current.
class Stream {
 public:
  virtual ~Stream() = default;

  /// Between host, pinned and this device's memory, in any direction.
  virtual void copy(void* to, const void* from, std::int64_t bytes) = 0;
  virtual void record(Event& event) = 0;
  /// Holds later work until the event is done; the host does not wait.
  virtual void wait(const Event& event) = 0;
  /// Returns once all work so far is done.
  virtual void finish(Deadline deadline = gpu_deadline()) = 0;
};

/// The host, or one GPU. Safe from any thread.
class Device : public std::enable_shared_from_this<Device> {
 public:
  virtual ~Device() = default;

  /// The CUDA ordinal, or Location::host.
  virtual int gpu() const noexcept = 0;
  virtual std::string name() const = 0;

  /// Usable at once on any stream.
  virtual Buffer allocate(std::int64_t bytes, const MemoryTag& tag) = 0;
  virtual Buffer allocate_pinned(std::int64_t bytes, const MemoryTag& tag) = 0;

  /// Non-blocking: the default stream does not order it.
  virtual std::unique_ptr<Stream> make_stream() = 0;
  virtual std::unique_ptr<Event> make_event() = 0;

  /// Fills in FFmpeg's AVCUDADeviceContext, so that NVDEC works in this GPU's primary context and
  /// on `stream`.
  virtual void attach_decoder(void* av_cuda_device_context, Stream& stream) = 0;
};

std::shared_ptr<Device> make_host_device(std::shared_ptr<Ledger> ledger);

}  // namespace framewell
