#pragma once

#include <optional>

#include "support/support.hpp"
#include "video/loopback.hpp"

namespace framewell::test {

/// mediamtx on loopback. Anyone may publish, and `viewer` with the password `hush@#1` may read.
class RtspServer {
 public:
  /// Only chooses its port.
  RtspServer();

  /// Returns once it listens. It may be started again after stop().
  void start();
  void stop() { process_.reset(); }
  void freeze() const { process_->freeze(); }

  const std::string& address() const { return address_; }
  std::string url(const std::string& path) const;
  /// Sends a clip round and round, as a camera would.
  std::unique_ptr<Process> publish(const std::string& clip, const std::string& path) const;

 private:
  TempFolder folder_;
  std::string address_;
  std::optional<Process> process_;
};

}  // namespace framewell::test
