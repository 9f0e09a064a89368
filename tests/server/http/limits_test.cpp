#include <deque>
#include <future>

#include "server/http/site_fixture.hpp"

namespace framewell::server::wire_test {
namespace {

TEST_F(Http, RequestsPastTheLimitAreRefusedAndOtherLanesGoOn) {
  start({.max_requests = 2});
  Client first(*listener);
  first.say(post("/keeps", ""));
  Client(*listener).say(post("/keeps", "its client leaves"));
  ASSERT_TRUE(keeps(2));
  Client third(*listener);
  expect_refusal(third.ask(post("/echo", std::string(1 << 20, 'x'))), 429, "limit of 2");
  EXPECT_EQ(third.ask(get("/names/probe")).body, "probe");
  EXPECT_EQ(third.ask(post("/small", "change")).body, "change");
  answer_kept();
  EXPECT_EQ(first.hear().body, "at last");
  EXPECT_TRUE(comes_about([&] { return listener->stats().requests == 0; }));
  EXPECT_EQ(third.ask(post("/echo", "now")).body, "now");
  EXPECT_EQ(listener->stats().responses, (std::map<int, std::int64_t>{{200, 5}, {429, 1}}));
}

TEST_F(Http, BodiesStayWithinTheirMemory) {
  constexpr std::int64_t budget = 1 << 20;
  start({.max_body_bytes = budget / 4, .body_memory = budget});
  const std::string body(budget / 4, 'x');
  std::deque<Client> holders;
  for (int index = 0; index < 4; ++index) holders.emplace_back(*listener).say(post("/keeps", body));
  ASSERT_TRUE(keeps(4));
  EXPECT_EQ(listener->stats().body_bytes, budget);
  expect_refusal(ask(post("/echo", "x")), 429, "bytes for bodies");
  answer_kept();
  for (Client& holder : holders) EXPECT_EQ(holder.hear().status, 200);
  for (std::size_t size = 1; size < body.size(); size += size / 3 + 1)
    EXPECT_EQ(ask(post("/echo", body.substr(0, size))).status, 200);
  EXPECT_TRUE(comes_about([&] { return listener->stats().body_bytes <= budget / 8; }));
}

TEST_F(Http, ConnectionsPastTheLimitAreToldSoUntilOneLeaves) {
  start({.max_connections = 1});
  std::optional<Client> holder(*listener);
  EXPECT_EQ(holder->ask(get("/names/a")).status, 200);
  for (int round = 0; round < 300; ++round)
    expect_refusal(ask(post("/echo", std::string(100'000, 'x'))), 503, "limit of 1 connections");
  holder.reset();
  EXPECT_TRUE(comes_about([&] { return listener->stats().connections == 0; }));
  EXPECT_EQ(ask(get("/names/a")).status, 200);
}

TEST_F(Http, AFloodIsAnsweredOrRefusedToTheLastRequest) {
  start({.max_connections = 8, .max_requests = 3});
  std::vector<std::future<int>> senders(24);
  for (std::size_t index = 0; index < senders.size(); ++index) {
    senders[index] = std::async(std::launch::async, [this, index] {
      const std::string body(50'000 + index, static_cast<char>('a' + index));
      int answered = 0;
      for (int round = 0; round < 20; ++round) {
        const Heard heard = ask(post("/echo", body));
        answered += heard.body == body;
        EXPECT_TRUE(heard.body == body || heard.status == 429 || heard.status == 503);
      }
      return answered;
    });
  }
  int answered = 0;
  for (auto& sender : senders) answered += sender.get();
  EXPECT_GT(answered, 0);
  EXPECT_EQ(listener->stats().responses.at(200), answered);
}

TEST_F(Http, SilentAndSlowClientsLoseTheirPlaces) {
  start({.patience = std::chrono::milliseconds(300)});
  Client silent(*listener);
  Client in_header(*listener);
  Client in_body(*listener);
  in_header.say("GET /names/a HTTP/1.1\r\nHo");
  in_body.say(post_header("/echo", "Content-Length: 9\r\n") + "half");
  EXPECT_EQ(silent.hear().status, 0);
  expect_refusal(in_header.hear(), 408, "slowly");
  expect_refusal(in_body.hear(), 408, "slowly");
  EXPECT_EQ(listener->stats().requests, 0);
}

TEST_F(Http, ASlowAnswerIsNotTheClientsFault) {
  start({.patience = std::chrono::milliseconds(300)});
  Client waiting(*listener);
  waiting.say(post("/keeps", ""));
  ASSERT_TRUE(keeps(1));
  EXPECT_EQ(Client(*listener).hear().status, 0);
  answer_kept();
  EXPECT_EQ(waiting.hear().body, "at last");
  EXPECT_EQ(waiting.ask(get("/names/again")).body, "again");
}

TEST_F(Http, AListenerThatDoesNotReadLosesItsOwnEventsAndIsToldHowMany) {
  start();
  Client slow(*listener);
  Client quick(*listener);
  const std::array streams{listen(slow), listen(quick)};
  constexpr int count = 400;
  for (int index = 0; index < count; ++index) {
    const Event event = make_event("n", fmt::format("{:>20000};", index));
    for (const auto& stream : streams) stream->send(event);
    ASSERT_THAT(quick.hear_until(";\n\n"), testing::EndsWith(*event));
  }
  EXPECT_LT(streams[0]->backlog(), 3U << 20);
  const std::int64_t dropped = listener->stats().events_dropped;
  EXPECT_GT(dropped, 0);
  std::int64_t heard = 0;
  for (std::int64_t told = 0; told + heard < count;) {
    const std::string event = slow.hear_until("\n\n");
    const bool is_loss = event.find("event: dropped") != std::string::npos;
    if (is_loss) told += std::stoi(event.substr(event.rfind(':') + 1));
    heard += event.ends_with(";\n\n");
  }
  EXPECT_EQ(heard, count - dropped);
}

TEST_F(Http, AListenerThatLeavesIsNoticedWithoutAnEvent) {
  start();
  std::optional<Client> client(*listener);
  const auto stream = listen(*client);
  client.reset();
  EXPECT_TRUE(comes_about([&] { return closed_streams == 1; }));
  listener.reset();
  stream->send(make_event("late", "{}"));
  EXPECT_EQ(stream->backlog(), 0U);
}

TEST_F(Http, StoppingFinishesWhatHasBegunAndEndsTheRest) {
  start();
  Client idle(*listener);
  Client waiting(*listener);
  Client sending(*listener);
  Client listening(*listener);
  Client deaf(*listener);
  EXPECT_EQ(idle.ask(get("/names/a")).status, 200);
  waiting.say(post("/keeps", ""));
  sending.say(post_header("/echo", "Content-Length: 5\r\n") + "who");
  listen(deaf)->send(make_event("big", std::string(8 << 20, 'x')));
  listen(listening)->send(make_event("last", "{}"));
  ASSERT_TRUE(keeps(1));

  auto stopping = std::async(std::launch::async, [&] { listener->stop(); });
  EXPECT_EQ(idle.hear().status, 0);
  EXPECT_THROW(Client{*listener}, std::runtime_error);
  EXPECT_THAT(listening.hear_until("\r\n0\r\n\r\n"), HasSubstr("event: last"));
  const Heard heard = sending.ask("le");
  EXPECT_EQ(heard.body, "whole");
  EXPECT_THAT(heard.header, HasSubstr("Connection: close"));
  answer_kept();
  EXPECT_EQ(waiting.hear().body, "at last");
  stopping.get();
  EXPECT_EQ(closed_streams, 2);
}

TEST_F(Http, StoppingAnswersAClientThatWasToldToGoOnOrHadJustConnected) {
  start();
  Client idle(*listener);
  Client busy(*listener);
  EXPECT_EQ(idle.ask(get("/names/a")).status, 200);
  busy.say(post("/echo", std::string(30 << 20, 'x') + ';') + get("/names/next"));
  EXPECT_THAT(busy.hear_header().header, HasSubstr("keep-alive"));
  Client fresh(*listener);

  const std::jthread stopper([&] { listener->stop(); });
  EXPECT_EQ(idle.hear().status, 0);
  EXPECT_EQ(fresh.ask(get("/names/first")).body, "first");
  busy.hear_until(";");
  EXPECT_EQ(busy.hear().body, "next");
}

// At 100 kB/s, each has earned five minutes.
TEST_F(Http, LargeMessagesThatStallDoNotHoldUpTheStop) {
  start({.patience = std::chrono::seconds(1)});
  const std::string body(30 << 20, 'x');
  const std::string request = post("/echo", body);
  Client deaf(*listener);
  deaf.say(request);
  EXPECT_EQ(deaf.hear_header().status, 200);
  Client stalled(*listener);
  stalled.say(std::string_view(request).substr(0, body.size()));

  auto stopping = std::async(std::launch::async, [&] { listener->stop(); });
  expect_refusal(stalled.hear(), 408, "slowly");
  EXPECT_EQ(stopping.wait_for(std::chrono::minutes(1)), std::future_status::ready);
}

}  // namespace
}  // namespace framewell::server::wire_test
