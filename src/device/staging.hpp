#pragma once

#include <span>

#include "device/device.hpp"

namespace framewell {

/// Reusable pinned memory. The only way to its bytes waits for the last copy to or from it, and
/// so does its destructor. For one thread at a time, and not inside a graph capture.
class Staging {
 public:
  Staging(Device& device, std::int64_t bytes, const MemoryTag& tag);
  Staging(Staging&&) noexcept = default;
  Staging& operator=(Staging&& other) noexcept;
  ~Staging();

  std::int64_t size() const noexcept { return buffer_.size(); }

  /// Valid until the next upload or download.
  std::span<std::byte> host(Deadline deadline = gpu_deadline());

  /// These move its first `bytes`.
  void upload(Stream& stream, void* to, std::int64_t bytes);
  void download(Stream& stream, const void* from, std::int64_t bytes);

 private:
  void copy(Stream& stream, void* to, const void* from, std::int64_t bytes);

  std::shared_ptr<Device> device_;
  Buffer buffer_;
  std::unique_ptr<Event> copied_;
  bool in_flight_ = false;
};

}  // namespace framewell
