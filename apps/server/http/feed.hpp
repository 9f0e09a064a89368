#pragma once

#include <atomic>
#include <cstdint>
#include <functional>
#include <mutex>
#include <string>
#include <vector>

#include "server/http/reply.hpp"

namespace framewell::server {

/// The events on their way to one listener.
class Feed final : public EventStream {
 public:
  /// `wake` says that there is something to take. It must not wait, and never follows close().
  Feed(std::function<void()> wake, std::function<void()> on_close,
       std::atomic<std::int64_t>& all_dropped)
      : wake_(std::move(wake)), on_close_(std::move(on_close)), all_dropped_(all_dropped) {}

  void send(const Event& event) override;
  std::size_t backlog() const override;

  /// All that waits. It counts towards the backlog until the next call.
  std::string take();
  void close();

 private:
  mutable std::mutex mutex_;
  std::function<void()> wake_;
  std::function<void()> on_close_;
  std::atomic<std::int64_t>& all_dropped_;
  std::vector<Event> waiting_;
  std::size_t waiting_bytes_ = 0;
  std::size_t taken_bytes_ = 0;
  std::int64_t dropped_ = 0;  ///< After those that wait.
};

}  // namespace framewell::server
