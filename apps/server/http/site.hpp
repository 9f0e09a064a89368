#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <memory>
#include <optional>

#include <boost/asio/io_context.hpp>
#include <boost/asio/thread_pool.hpp>

#include "server/http/bodies.hpp"
#include "server/http/guard.hpp"
#include "server/http/listener.hpp"

namespace framewell::server {

/// A count with a limit. Safe from any thread.
class Quota {
 public:
  struct Return {
    void operator()(Quota* quota) const noexcept { --quota->taken_; }
  };
  using Place = std::unique_ptr<Quota, Return>;

  explicit Quota(int limit) : limit_(limit) {}

  /// Null if all are taken.
  Place take();
  int taken() const noexcept { return taken_; }
  bool is_full() const noexcept { return taken_ >= limit_; }
  int limit() const noexcept { return limit_; }

 private:
  int limit_;
  std::atomic<int> taken_ = 0;
};

/// What serves a Lane.
struct Desk {
  Desk(int thread_count, int most_requests, std::shared_ptr<BodyPool> pool);

  std::optional<boost::asio::thread_pool> threads;
  Quota requests;
  std::shared_ptr<BodyPool> bodies;
};

/// What a listener's connections share. A Reply that outlives the listener keeps it.
struct Site : std::enable_shared_from_this<Site> {
  explicit Site(const ListenerOptions& given);

  Desk& desk(Lane lane) { return desks[static_cast<std::size_t>(lane)]; }

  ListenerOptions options;
  Guard guard;
  Router router;
  Quota connections;
  Quota refused_connections;  ///< Those past the limit, while they are told so.
  std::atomic<bool> stopping = false;
  std::atomic<std::int64_t> events_dropped = 0;
  std::array<std::atomic<std::int64_t>, 600> responses{};  ///< By status.
  std::deque<boost::asio::io_context> loops;               ///< Each has one thread.
  std::deque<Desk> desks;
};

}  // namespace framewell::server
