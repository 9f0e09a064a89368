#pragma once

#include <gmock/gmock.h>

#include <atomic>
#include <mutex>
#include <optional>
#include <vector>

#include <fmt/format.h>

#include <framewell/error.hpp>

#include "server/http/client.hpp"

namespace framewell::server::wire_test {

using testing::HasSubstr;

/// A listener whose routes echo, fail, stream, or keep their reply for the test to give.
class Http : public testing::Test {
 protected:
  void start(ListenerOptions options = {}) {
    options.port = 0;
    Router router;
    const auto echo = [](const Request& request) { return Response{.tail = {request.body}}; };
    router.add("POST", "/echo", Lane::inference, echo);
    router.add("POST", "/small", Lane::change, echo);
    router.add("GET", "/names/{name}", Lane::at_once, [](const Request& request) {
      std::string text = request.captured.at("name");
      for (const auto& [key, value] : request.query) text += fmt::format("|{}={}", key, value);
      return Response{.body = text};
    });
    router.add("GET", "/throws", Lane::report, [](const Request&) -> Response {
      throw Error(ErrorCode::queue_full, "rtsp://me:secret@camera is busy");
    });
    router.add({"GET", "/forgets", Lane::report, [](const Request&, const Reply&) {}});
    router.add(
        {"POST", "/keeps", Lane::inference, [this](const Request& given, const Reply& reply) {
           const std::lock_guard lock(mutex_);
           kept_.emplace_back(given.body, reply);
         }});
    router.add({"GET", "/events", Lane::at_once, [this](const Request&, const Reply& reply) {
                  const std::lock_guard lock(mutex_);
                  streams_.push_back(reply.stream([this] { ++closed_streams; }));
                }});
    listener.emplace(options).start(std::move(router));
  }

  void TearDown() override {
    answer_kept();
    listener.reset();
  }

  Heard ask(std::string_view request) { return Client(*listener).ask(request); }

  bool keeps(std::size_t count) {
    return comes_about([&] {
      const std::lock_guard lock(mutex_);
      return kept_.size() == count;
    });
  }

  void answer_kept() {
    const std::lock_guard lock(mutex_);
    for (const auto& entry : std::exchange(kept_, {}))
      entry.second.send_later([] { return Response{.body = "at last"}; });
  }

  std::shared_ptr<EventStream> listen(Client& client) {
    client.say(get("/events"));
    EXPECT_THAT(client.hear_header().header, HasSubstr("text/event-stream"));
    const std::lock_guard lock(mutex_);
    return streams_.back();
  }

  std::optional<Listener> listener;
  std::atomic<int> closed_streams = 0;

 private:
  std::mutex mutex_;
  std::vector<std::pair<SharedBytes, Reply>> kept_;
  std::vector<std::shared_ptr<EventStream>> streams_;
};

inline void expect_refusal(const Heard& heard, int status, const std::string& words) {
  EXPECT_EQ(heard.status, status) << heard.body;
  EXPECT_THAT(heard.body, HasSubstr(words));
}

}  // namespace framewell::server::wire_test
