#include "server/http/connection.hpp"

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/post.hpp>
#include <boost/asio/redirect_error.hpp>
#include <boost/asio/use_awaitable.hpp>

namespace framewell::server {
namespace {

/// Longer than Prometheus's and proxies' usual pauses between requests.
constexpr std::chrono::minutes idle_time{5};
constexpr std::chrono::seconds heartbeat_interval{15};
constexpr std::chrono::seconds last_events_time{1};

Response no_route(const Router& router, const Request& request) {
  const std::string methods = router.methods_for(request);
  if (methods.empty()) return error_response({Status::not_found, "there is nothing at this path"});
  Response response = error_response(
      {Status::wrong_method, fmt::format("this path takes {}, not {}", methods, request.method)});
  response.headers.emplace_back("Allow", methods);
  return response;
}

}  // namespace

Connection::Connection(Site& site, Socket socket, Quota::Place place)
    : site_(site),
      wire_(std::make_shared<Wire>(std::move(socket), site.options.patience)),
      executor_(wire_->executor()),
      place_(std::move(place)),
      bell_(executor_) {}

void Connection::start() {
  // Whatever is thrown, the client is past hearing of it.
  asio::co_spawn(executor_, converse(),
                 [self = shared_from_this()](const std::exception_ptr&) { self->finish(); });
}

void Connection::finish() {
  if (feed_) feed_->close();
  wire_->close();
  place_.reset();
}

void Connection::wind_up() {
  asio::post(executor_, [this, self = shared_from_this()] {
    // A header, a body and an answer then fit within a supervisor's usual minute.
    wire_->hurry(feed_ ? last_events_time : Wire::Clock::duration(site_.options.patience) / 2);
    bell_.cancel();
  });
}

awaitable<void> Connection::converse() {
  if (place_.get() == &site_.refused_connections) {
    const Response response = error_response(
        {Status::unavailable,
         fmt::format("the server has its limit of {} connections", site_.connections.limit())});
    co_await write(response, true);
    co_return;
  }
  for (Wire::Clock::duration longest = site_.options.patience;; longest = idle_time) {
    const bool begun = co_await wire_->await_request(longest);
    if (!begun) break;
    const bool goes_on = co_await serve_request();
    if (!goes_on) break;
  }
}

awaitable<bool> Connection::serve_request() {
  Quota::Place place;
  Answer answer;
  bool trusted = false;
  try {
    Request request = co_await wire_->read_header();
    site_.guard.check_sender(request);
    const Route* route = site_.router.find(request);
    if (route == nullptr || route->needs_token) site_.guard.check_token(request);
    trusted = true;
    if (route == nullptr) {
      answer = no_route(site_.router, request);
    } else {
      Desk& desk = site_.desk(route->lane);
      place = desk.requests.take();
      if (!place) {
        refuse(Status::too_many, "the server has its limit of {} such requests; try again shortly",
               desk.requests.limit());
      }
      request.body = co_await wire_->read_body(*desk.bodies);
      answer = co_await ask(*route, std::move(request));
    }
  } catch (const std::exception&) {
    place.reset();
    answer = error_response(caught_refusal());
  }

  if (auto* feed = std::get_if<std::shared_ptr<Feed>>(&answer)) {
    place.reset();
    feed_ = std::move(*feed);
    co_await stream(*feed_);
    co_return false;
  }
  const bool goes_on = trusted && !site_.stopping && wire_->can_go_on(site_.options.max_body_bytes);
  co_await write(std::get<Response>(answer), !goes_on);
  if (!goes_on) co_return false;
  co_await wire_->skip_body();
  co_return true;
}

awaitable<void> Connection::write(const Response& response, bool last) {
  ++site_.responses.at(static_cast<std::size_t>(response.status));
  co_await wire_->write(response, last);
  if (last) co_await wire_->linger();
}

awaitable<bool> Connection::await_bell(Wire::Clock::time_point until) {
  bell_.expires_at(until);
  boost::system::error_code cancelled;
  co_await bell_.async_wait(asio::redirect_error(asio::use_awaitable, cancelled));
  co_return cancelled.failed();
}

// It waits even if the client has gone, so that abandoned requests still count towards the limits.
awaitable<Answer> Connection::ask(const Route& route, Request request) {
  const auto self = shared_from_this();
  const auto deliver = [self](Answer answer) {
    asio::post(self->executor_, [self, answer = std::move(answer)]() mutable {
      self->answer_ = std::move(answer);
      self->bell_.cancel();
    });
  };
  const auto wake = [self] { asio::post(self->executor_, [self] { self->bell_.cancel(); }); };
  start_exchange(site_, route, std::move(request), {deliver, wake});
  while (!answer_) co_await await_bell(Wire::Clock::time_point::max());
  co_return *std::exchange(answer_, std::nullopt);
}

awaitable<void> Connection::stream(Feed& feed) {
  ++site_.responses.at(static_cast<std::size_t>(Status::ok));
  const bool wanted = co_await wire_->begin_events();
  if (!wanted) co_return;
  asio::co_spawn(executor_, wire_->await_hangup(),
                 [self = shared_from_this()](const std::exception_ptr&) {
                   self->hung_up_ = true;
                   self->bell_.cancel();
                 });
  for (bool last = false; !last && !hung_up_;) {
    last = site_.stopping;
    std::string text = feed.take();
    if (text.empty() && !last) {
      const bool rang = co_await await_bell(Wire::Clock::now() + heartbeat_interval);
      // A comment keeps proxies from ending a quiet stream.
      if (!rang) text = ":\n\n";
    }
    if (!text.empty()) co_await wire_->write_events(std::move(text));
  }
  co_await wire_->write_events(std::string());
}

}  // namespace framewell::server
