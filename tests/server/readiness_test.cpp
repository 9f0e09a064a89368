#include <gmock/gmock.h>

#include "server/http/client.hpp"
#include "server/server.hpp"

namespace framewell::server::wire_test {
namespace {

TEST(Readiness, LastsFromTheCamerasStartUntilTheStopBegins) {
  Events events;
  Listener listener({.port = 0});
  Server server(Runtime({.devices = "cpu"}), listener, events, {});
  const auto probe = [&] { return Client(listener).ask(get("/v2/health/ready")); };
  EXPECT_THAT(probe().body, testing::HasSubstr("starting"));
  server.start();
  EXPECT_EQ(probe().status, 200);
  server.models().cancel_loads();
  EXPECT_THAT(probe().body, testing::HasSubstr("stopping"));
}

}  // namespace
}  // namespace framewell::server::wire_test
