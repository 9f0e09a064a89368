#include <zlib.h>

#include <random>

#include "server/http/site_fixture.hpp"

namespace framewell::server::wire_test {
namespace {

std::string noise(std::size_t size) {
  std::minstd_rand random(size);
  std::string text(size, '\0');
  for (char& byte : text) byte = static_cast<char>(random());
  return text;
}

std::string deflated(const std::string& text) {
  std::string packed(compressBound(text.size()), '\0');
  uLongf size = packed.size();
  compress(reinterpret_cast<Bytef*>(packed.data()), &size,
           reinterpret_cast<const Bytef*>(text.data()), text.size());
  return packed.substr(0, size);
}

std::string in_chunks(const std::string& body) {
  std::string text = post_header("/echo", "Transfer-Encoding: chunked\r\n");
  for (std::size_t at = 0; at < body.size(); at += 7000) {
    const std::string part = body.substr(at, 7000);
    text += fmt::format("{:x}\r\n{}\r\n", part.size(), part);
  }
  return text + "0\r\n\r\n";
}

constexpr std::string_view deflate_field = "Content-Encoding: deflate\r\n";

TEST_F(Http, BodiesUpToTheLimitArriveWholeInEveryFraming) {
  start({.max_body_bytes = 300'000});
  Client client(*listener);
  for (const std::size_t size : {0, 1, 4095, 4096, 4097, 100'000, 300'000}) {
    const std::string body = noise(size);
    EXPECT_TRUE(client.ask(post("/echo", body)).body == body) << size;
    EXPECT_TRUE(client.ask(in_chunks(body)).body == body) << size;
    const std::string text = noise(size / 2) + std::string(size - size / 2, 'x');
    EXPECT_TRUE(client.ask(post("/echo", deflated(text), deflate_field)).body == text) << size;
  }
  EXPECT_EQ(client.ask(get("/names/no-body", deflate_field)).body, "no-body");
}

TEST_F(Http, OneByteMoreIsRefusedInEveryFraming) {
  start({.max_body_bytes = 300'000});
  const std::string body(300'001, 'x');
  for (const std::string& request :
       {post("/echo", body), in_chunks(body), post("/echo", deflated(body), deflate_field)}) {
    expect_refusal(ask(request), 413, "300000 bytes");
  }
  expect_refusal(ask(post("/small", body)), 413, "65536 bytes");
}

TEST_F(Http, AHugeBodyIsRefusedFromItsHeaderAndAlsoAfterAllOfIt) {
  start({.max_body_bytes = 1000});
  EXPECT_EQ(ask(post_header("/echo", "Content-Length: 18446744073709551615\r\n")).status, 413);
  EXPECT_EQ(ask(post("/echo", std::string(30 << 20, 'x'))).status, 413);
}

TEST_F(Http, ContinueIsSaidOnlyToARequestThatIsTaken) {
  start({.max_body_bytes = 1000});
  Client client(*listener);
  client.say(post_header("/echo", "Expect: 100-continue\r\nContent-Length: 2\r\n"));
  EXPECT_EQ(client.hear_header().status, 100);
  EXPECT_EQ(client.ask("hi").body, "hi");
  const Heard heard =
      client.ask(post_header("/none", "Expect: 100-continue\r\nContent-Length: 2\r\n"));
  EXPECT_EQ(heard.status, 404);
  EXPECT_THAT(heard.header, HasSubstr("Connection: close"));
}

TEST_F(Http, PipelinedRequestsAreAnsweredInOrderPastARefusedBody) {
  start();
  Client client(*listener);
  client.say(post("/echo", "one") + post("/none", get("/names/smuggled") + noise(200'000)) +
             get("/names/three"));
  EXPECT_EQ(client.hear().body, "one");
  EXPECT_EQ(client.hear().status, 404);
  EXPECT_EQ(client.hear().body, "three");
}

TEST_F(Http, PathsAndQueriesAreDecodedAfterTheyAreSplit) {
  start();
  EXPECT_EQ(ask(get("/names/a%2Fb+%C3%A9/?x=1+%262&&x=%3D&y")).body, "a/b+é|x=1 &2|x==|y=");
  EXPECT_EQ(ask(get("/names/a/b")).status, 404);
  for (const char* target : {"/names/%", "/names/%4", "/names/%-1", "/names/a%00", "/names/a?%zz"})
    expect_refusal(ask(get(target)), 400, "escape");
}

TEST_F(Http, HeadGivesNoBodyAndAWrongMethodNamesTheRightOnes) {
  start();
  Client client(*listener);
  client.say("HEAD /names/abc HTTP/1.1\r\nHost: localhost\r\n\r\n");
  EXPECT_THAT(client.hear_header().header, HasSubstr("Content-Length: 3\r\n"));
  const Heard heard = client.ask(get("/echo"));
  EXPECT_EQ(heard.status, 405);
  EXPECT_THAT(heard.header, HasSubstr("Allow: POST\r\n"));
}

TEST_F(Http, MalformedMessagesGetTheirCause) {
  start();
  expect_refusal(ask("\x16\x03\x01\x02 a TLS greeting\r\n\r\n"), 400, "not plain HTTP");
  expect_refusal(ask(get("http://localhost/echo")), 400, "slash");
  expect_refusal(ask(get("/", "Cookie: " + std::string(40'000, 'c') + "\r\n")), 431, "header");
  expect_refusal(ask(post("/echo", "", "Content-Length: 1\r\n")), 400, "Content-Length");
  expect_refusal(ask(post("/echo", "", "Transfer-Encoding: gzip\r\n")), 400, "Transfer-Encoding");
  EXPECT_EQ(ask(post("/echo", "0\r\n\r\n", "Transfer-Encoding: chunked\r\n")).status, 400);
  for (const std::string endless : {"1;extension=", "0\r\nTrailer: "}) {
    const std::string header = post_header("/echo", "Transfer-Encoding: chunked\r\n");
    EXPECT_EQ(ask(header + endless + std::string(100'000, 'x')).status, 400);
  }
  expect_refusal(ask(post("/echo", "abc", "Content-Encoding: br\r\n")), 415, "'br'");
  expect_refusal(ask(post("/echo", "abc", deflate_field)), 400, "Content-Encoding");
  expect_refusal(ask(post("/echo", deflated("abc").substr(0, 5), deflate_field)), 400, "cut short");
  Client client(*listener);
  client.say(post_header("/echo", "Content-Length: 9\r\n") + "half");
  client.say_no_more();
  expect_refusal(client.hear(), 400, "cut short");
}

TEST_F(Http, AHandlerThatThrowsOrForgetsStillAnswers) {
  start();
  const Heard heard = ask(get("/throws"));
  expect_refusal(heard, 429, "@camera is busy");
  EXPECT_THAT(heard.body, testing::Not(HasSubstr("secret")));
  EXPECT_THAT(heard.header, HasSubstr("Retry-After"));
  expect_refusal(ask(get("/forgets")), 500, "unanswered");
}

TEST_F(Http, EveryMutatedRequestIsAnsweredAndLeavesNothingBehind) {
  start();
  const std::array seeds{in_chunks("some bytes"), post("/echo", deflated("text"), deflate_field),
                         get("/names/a%20b?c=d", "Origin: http://localhost\r\n")};
  std::minstd_rand random(1);
  for (int round = 0; round < 600; ++round) {
    std::string request = seeds[round % seeds.size()];
    const std::size_t at = random() % request.size();
    request.replace(at, random() % 3, random() % 3, static_cast<char>(random()));
    Client client(*listener);
    client.say(request);
    client.say_no_more();
    const int status = client.hear().status;
    EXPECT_TRUE(status >= 200 && status < 500) << status << " for " << request;
  }
  EXPECT_TRUE(comes_about([&] { return listener->stats().connections == 0; }));
  EXPECT_EQ(listener->stats().requests, 0);
}

}  // namespace
}  // namespace framewell::server::wire_test
