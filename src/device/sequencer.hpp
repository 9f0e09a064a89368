#pragma once

#include <functional>
#include <span>

#include "device/device.hpp"

namespace framewell {

/// Orders calls that share scratch memory, among themselves and with their callers' streams. For
/// one thread at a time. Its destructor waits, so declare it after the buffers that the work uses.
class Sequencer {
 public:
  explicit Sequencer(std::shared_ptr<Device> device);
  Sequencer(const Sequencer&) = delete;
  Sequencer& operator=(const Sequencer&) = delete;
  ~Sequencer();

  /// What `queue` queues follows the last call's work and the locations' streams, and those follow
  /// it. It is given the first location's stream, unless any is on the host.
  void run(std::span<const Location> locations, const std::function<void(Stream&)>& queue);

 private:
  std::shared_ptr<Device> device_;
  std::unique_ptr<Event> mark_;
  std::unique_ptr<Event> done_;  ///< After all work so far.
  std::unique_ptr<Stream> own_stream_;
};

}  // namespace framewell
