#include "server/http/listener.hpp"

#include <algorithm>
#include <thread>

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>

#include <framewell/error.hpp>

#include "server/http/connection.hpp"

namespace framewell::server {
namespace {

using asio::ip::tcp;

constexpr std::chrono::milliseconds accept_pause{10};

tcp::endpoint endpoint_of(const ListenerOptions& options) {
  boost::system::error_code error;
  const auto address =
      asio::ip::make_address(options.address == "localhost" ? "127.0.0.1" : options.address, error);
  if (error) {
    throw Error(
        ErrorCode::invalid_argument,
        fmt::format("cannot listen on '{}': give an address, such as 127.0.0.1, 0.0.0.0 or ::",
                    options.address));
  }
  if (!address.is_loopback() && options.token.empty()) {
    throw Error(
        ErrorCode::invalid_argument,
        fmt::format("other machines can reach {}, so it needs a token; give --token-file, or "
                    "set FRAMEWELL_TOKEN",
                    options.address));
  }
  return {address, static_cast<std::uint16_t>(options.port)};
}

}  // namespace

class Listener::Impl {
 public:
  explicit Impl(const ListenerOptions& options)
      : endpoint_(endpoint_of(options)), site_(std::make_shared<Site>(options)) {
    try {
      acceptor_ = tcp::acceptor(site_->loops[0], endpoint_);
      acceptor_.non_blocking(true);
      endpoint_ = acceptor_.local_endpoint();
    } catch (const boost::system::system_error& error) {
      throw Error(ErrorCode::invalid_argument,
                  fmt::format("cannot listen on {}: {}", url(), error.code().message()));
    }
  }

  void start(Router router) {
    site_->router = std::move(router);
    asio::post(site_->loops[0], [this] { accept(); });
    for (asio::io_context& loop : site_->loops) {
      work_.push_back(asio::make_work_guard(loop));
      threads_.emplace_back([&loop] { loop.run(); });
    }
  }

  void stop() {
    if (threads_.empty()) return;
    asio::post(site_->loops[0], [this] {
      site_->stopping = true;
      // Those in the kernel's queue believe that they are connected.
      accept_waiting();
      acceptor_.close();
      pause_.cancel();
      for (const auto& entry : std::exchange(connections_, {})) {
        if (const auto connection = entry.lock()) connection->wind_up();
      }
      work_.clear();
    });
    threads_.clear();
    for (Desk& desk : site_->desks) {
      if (desk.threads) desk.threads->join();
    }
    site_->router = {};
  }

  std::string url() const {
    const std::string address = endpoint_.address().to_string();
    return fmt::format("http://{}:{}", endpoint_.address().is_v6() ? '[' + address + ']' : address,
                       endpoint_.port());
  }

  int most_open_files() const {
    // A loop has a poller, a timer and a waker.
    return site_->connections.limit() + site_->refused_connections.limit() +
           3 * static_cast<int>(site_->loops.size());
  }

  ListenerStats stats() const {
    const Desk& inference = site_->desk(Lane::inference);
    ListenerStats stats{.connections = site_->connections.taken(),
                        .requests = inference.requests.taken(),
                        .body_bytes = static_cast<std::int64_t>(inference.bodies->held()),
                        .events_dropped = site_->events_dropped};
    for (int status = 0; status < std::ssize(site_->responses); ++status) {
      if (const std::int64_t count = site_->responses[status]) stats.responses[status] = count;
    }
    return stats;
  }

 private:
  void accept() {
    if (site_->stopping) return;
    const auto again = [this](const boost::system::error_code&) { accept(); };
    if (accept_waiting()) return acceptor_.async_wait(tcp::acceptor::wait_read, again);
    pause_.expires_after(accept_pause);
    pause_.async_wait(again);
  }

  /// Returns false if some may have been left in the kernel's queue, for lack of room.
  bool accept_waiting() {
    // This thread has connections of its own to serve.
    for (int turns = 0; turns < 1024; ++turns) {
      if (site_->connections.is_full() && site_->refused_connections.is_full()) return false;
      boost::system::error_code error;
      Socket socket = acceptor_.accept(site_->loops[accepted_ % site_->loops.size()], error);
      if (error) return error == asio::error::would_block;
      Quota::Place place = site_->connections.take();
      if (!place) place = site_->refused_connections.take();
      const auto connection =
          std::make_shared<Connection>(*site_, std::move(socket), std::move(place));
      if (++accepted_ % 256 == 0) std::erase_if(connections_, [](auto& c) { return c.expired(); });
      connections_.push_back(connection);
      connection->start();
    }
    return false;
  }

  tcp::endpoint endpoint_;
  std::shared_ptr<Site> site_;
  tcp::acceptor acceptor_{site_->loops[0]};
  asio::steady_timer pause_{site_->loops[0]};
  std::size_t accepted_ = 0;
  std::vector<std::weak_ptr<Connection>> connections_;
  std::vector<asio::executor_work_guard<asio::io_context::executor_type>> work_;
  std::vector<std::jthread> threads_;
};

Listener::Listener(const ListenerOptions& options) : impl_(std::make_unique<Impl>(options)) {}

Listener::~Listener() { stop(); }

void Listener::start(Router router) { impl_->start(std::move(router)); }

void Listener::stop() { impl_->stop(); }

std::string Listener::url() const { return impl_->url(); }

int Listener::most_open_files() const { return impl_->most_open_files(); }

ListenerStats Listener::stats() const { return impl_->stats(); }

}  // namespace framewell::server
