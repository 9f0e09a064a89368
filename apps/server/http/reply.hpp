#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "server/http/message.hpp"

namespace framewell::server {

/// One server-sent event, which any number of streams can share.
using Event = std::shared_ptr<const std::string>;

/// `data` is one line.
Event make_event(std::string_view name, std::string_view data);

/// One listener's events. Safe from any thread, and no call waits for the listener.
class EventStream {
 public:
  EventStream() = default;
  EventStream(const EventStream&) = delete;
  EventStream& operator=(const EventStream&) = delete;
  virtual ~EventStream() = default;

  /// A listener that is too far behind loses the event, and is later told how many it lost.
  virtual void send(const Event& event) = 0;
  /// The bytes that wait to be written.
  virtual std::size_t backlog() const = 0;
};

/// Answers one request, once, from any thread. If all its copies go first, the client gets a 500.
class Reply {
 public:
  class Target {
   public:
    Target() = default;
    Target(const Target&) = delete;
    Target& operator=(const Target&) = delete;
    virtual ~Target() = default;

    virtual void send(Response response) = 0;
    virtual void send_later(std::function<Response()> make) = 0;
    virtual std::shared_ptr<EventStream> stream(std::function<void()> on_close) = 0;
  };

  explicit Reply(std::shared_ptr<Target> target) : target_(std::move(target)) {}

  void send(Response response) const { target_->send(std::move(response)); }
  /// Runs `make` on the route's lane, and sends what it returns or throws. An engine's callback
  /// uses this, to be brief.
  void send_later(std::function<Response()> make) const { target_->send_later(std::move(make)); }
  /// Answers with events until the listener leaves or the server stops. Then `on_close` is called
  /// once, on a network thread, which may be before this returns.
  std::shared_ptr<EventStream> stream(std::function<void()> on_close) const {
    return target_->stream(std::move(on_close));
  }

 private:
  std::shared_ptr<Target> target_;
};

}  // namespace framewell::server
