#pragma once

#include <memory>
#include <optional>

#include "server/http/exchange.hpp"
#include "server/http/wire.hpp"

namespace framewell::server {

/// Takes one client's requests to their handlers, one at a time, on its socket's thread.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  Connection(Site& site, Socket socket, Quota::Place place);

  /// These two are safe from any thread.
  void start();
  /// Tells it that Site::stopping is set.
  void wind_up();

 private:
  awaitable<void> converse();
  /// Returns whether another request may follow.
  awaitable<bool> serve_request();
  awaitable<Answer> ask(const Route& route, Request request);
  awaitable<void> stream(Feed& feed);
  awaitable<void> write(const Response& response, bool last);
  /// Returns whether the bell rang before the time was up.
  awaitable<bool> await_bell(Wire::Clock::time_point until);
  void finish();

  Site& site_;
  std::shared_ptr<Wire> wire_;
  asio::any_io_executor executor_;
  Quota::Place place_;
  asio::steady_timer bell_;  ///< Cancelling it rings it.
  std::optional<Answer> answer_;
  std::shared_ptr<Feed> feed_;
  bool hung_up_ = false;
};

}  // namespace framewell::server
