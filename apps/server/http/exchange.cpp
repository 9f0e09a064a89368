#include "server/http/exchange.hpp"

#include <mutex>
#include <utility>

#include <boost/asio/post.hpp>

#include "server/http/encoding.hpp"

namespace framewell::server {
namespace {

class Exchange final : public Reply::Target, public std::enable_shared_from_this<Exchange> {
 public:
  Exchange(Site& site, Desk& desk, Recipient recipient)
      : site_(site.shared_from_this()), desk_(desk), recipient_(std::move(recipient)) {}

  ~Exchange() override {
    if (recipient_.deliver)
      recipient_.deliver(error_response({Status::failed, "the request was left unanswered"}));
  }

  void send(Response response) override {
    if (const Recipient recipient = claim(); recipient.deliver)
      recipient.deliver(std::move(response));
  }

  void send_later(std::function<Response()> make) override {
    run([this, make = std::move(make)] { send(make()); });
  }

  std::shared_ptr<EventStream> stream(std::function<void()> on_close) override {
    Recipient recipient = claim();
    auto feed = std::make_shared<Feed>(std::move(recipient.wake), std::move(on_close),
                                       site_->events_dropped);
    recipient.deliver(feed);
    return feed;
  }

  /// On the lane. What the step throws is the answer.
  void run(std::function<void()> step) {
    auto guarded = [self = shared_from_this(), step = std::move(step)] {
      try {
        step();
      } catch (const std::exception&) {
        self->send(error_response(caught_refusal()));
      }
    };
    if (!desk_.threads) return guarded();
    boost::asio::post(*desk_.threads, std::move(guarded));
  }

 private:
  Recipient claim() {
    const std::lock_guard lock(mutex_);
    return std::exchange(recipient_, {});
  }

  std::shared_ptr<Site> site_;
  Desk& desk_;
  std::mutex mutex_;
  Recipient recipient_;
};

}  // namespace

void start_exchange(Site& site, const Route& route, Request request, Recipient recipient) {
  Desk& desk = site.desk(route.lane);
  const auto exchange = std::make_shared<Exchange>(site, desk, std::move(recipient));
  exchange->run([&route, &desk, exchange, request = std::move(request)]() mutable {
    decode_body(request, *desk.bodies);
    route.handler(request, Reply(exchange));
  });
}

}  // namespace framewell::server
