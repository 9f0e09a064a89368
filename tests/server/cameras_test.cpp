#include "server/cameras/cameras.hpp"

#include <gmock/gmock.h>

#include <thread>

#include "engine/fake_runtime.hpp"
#include "server/http/client.hpp"
#include "server/reports/routes.hpp"
#include "support/model_builder.hpp"
#include "support/support.hpp"

namespace framewell::server {
namespace {

using testing::AllOf;
using testing::HasSubstr;

/// One endless source, on a fake GPU.
class CamerasOnAFakeGpu : public testing::Test {
 protected:
  CamerasOnAFakeGpu() {
    fake_.backends[0]->on_run = [this](const test::FakeBackend::Run&) {
      if (fake_.gpus[0]->lost) throw Error(ErrorCode::device_lost, "an illegal address");
    };
    repository_.load("relu");
    cameras_.add_routes(router_);
  }

  ModelSpec model() const {
    test::ModelBuilder model;
    model.output("y", model.node("Relu", {model.input("x", {1, 3, 2, 2})}), {1, 3, 2, 2});
    return {.path = model.save(folder_.path() / "relu.onnx"), .options = {.head = Head::raw}};
  }

  std::string list() const { return cameras_.list(fake_.runtime.health()).text(); }

  void wait_until_listed(std::string_view text) const {
    while (list().find(text) == std::string::npos) std::this_thread::yield();
  }

  /// Why a camera that a client adds is refused.
  std::string refusal() const {
    // No pipeline takes the default weight of 0, so it is never connected to.
    const std::string_view body = R"({"name": "new", "url": "rtsp://127.0.0.1:1"})";
    Request request{.method = "POST", .path = {"api", "cameras"}};
    request.body.bytes = std::as_bytes(std::span(body));
    try {
      router_.find(request)->handler(request, Reply(nullptr));
    } catch (const Refusal& refusal) {
      EXPECT_EQ(refusal.status(), Status::unavailable);
      return refusal.what();
    }
    return {};
  }

  const test::TempFolder folder_;
  test::FakeRuntime fake_;
  Repository repository_{fake_.runtime, {.models = {{"relu", model()}}}};
  Events events_;
  Router router_;
  Cameras cameras_{fake_.runtime,
                   repository_,
                   events_,
                   {.model = "relu",
                    .sources = {{.name = "grey",
                                 .location = folder_.write("grey.pgm", "P5 2 2 255 abcd"),
                                 .options = {.loop = true}}},
                    .source_defaults = {.weight = 0}}};
};

TEST_F(CamerasOnAFakeGpu, ItsLossEndsEachWithTheCauseAndAdmitsNoMore) {
  cameras_.start();
  wait_until_listed(R"("width":2)");
  fake_.gpus[0]->lost = true;
  wait_until_listed(R"("state":"ended")");
  EXPECT_THAT(list(), HasSubstr("an illegal address"));
  EXPECT_THAT(refusal(), HasSubstr("a GPU is lost"));
}

TEST_F(CamerasOnAFakeGpu, ItsLossShowsInTheReports) {
  Listener listener({.port = 0});
  add_report_routes(router_, fake_.runtime, repository_, cameras_, listener);
  listener.start(std::move(router_));
  const auto report = [&](std::string_view path) {
    return wire_test::Client(listener).ask(wire_test::get(path)).body;
  };
  cameras_.start();
  wait_until_listed(R"("width":2)");
  EXPECT_THAT(report("/metrics"),
              AllOf(HasSubstr("\nframewell_ready 1"), HasSubstr("\nframewell_device_lost 0")));
  fake_.gpus[0]->lost = true;
  wait_until_listed(R"("state":"ended")");
  EXPECT_THAT(report("/metrics"),
              AllOf(HasSubstr("\nframewell_ready 0"), HasSubstr("\nframewell_device_lost 1"),
                    HasSubstr(R"({camera="grey",state="ended"} 1)")));
  EXPECT_THAT(report("/api/status"), AllOf(HasSubstr(R"("ready":false)"), HasSubstr(R"("lost":")"),
                                           HasSubstr("an illegal address")));
}

TEST_F(CamerasOnAFakeGpu, AStopBeforeTheStartIsFinal) {
  EXPECT_THAT(refusal(), HasSubstr("still loading"));
  cameras_.stop();
  cameras_.start();
  EXPECT_EQ(list(), "[]");
  EXPECT_THAT(refusal(), HasSubstr("stopping"));
}

}  // namespace
}  // namespace framewell::server
