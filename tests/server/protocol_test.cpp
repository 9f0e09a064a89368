#include <gmock/gmock.h>

#include <future>
#include <shared_mutex>

#include "engine/fake_runtime.hpp"
#include "server/protocol/routes.hpp"
#include "support/model_builder.hpp"
#include "support/support.hpp"

namespace framewell::server {
namespace {

/// Takes the status of a request that was admitted.
class StatusTaker final : public Reply::Target {
 public:
  void send(Response response) override { status.set_value(response.status); }
  void send_later(std::function<Response()> make) override {
    try {
      send(make());
    } catch (const std::exception&) {
      status.set_value(caught_refusal().status());
    }
  }
  std::shared_ptr<EventStream> stream(std::function<void()>) override { return nullptr; }

  std::promise<Status> status;
};

/// A classifier with ten places on each of two fake GPUs, which run nothing while `pause_` is held.
class ProtocolOnFakeGpus : public testing::Test {
 protected:
  ProtocolOnFakeGpus() {
    for (const auto& backend : fake_.backends) {
      backend->on_run = [this](const test::FakeBackend::Run&) {
        const std::shared_lock running(pause_);
      };
    }
    add_protocol_routes(router_, fake_.runtime, repository_, {}, 1 << 24);
  }

  ModelSpec model() {
    test::ModelBuilder model;
    const auto flat = model.node("Flatten", {model.input("x", {1, 3, 2, 2})});
    model.output("y", flat, {1, 12});
    return {.path = model.save(folder_.path() / "m.onnx"),
            .options = {.max_queue = 10,
                        .head = Head::classification,
                        .on_warmup = [this](const WarmupStep&) { on_step_(); }}};
  }

  std::future<Status> send_frames(int count, int side = 1, std::string_view members = "") {
    const int bytes = count * side * side * 3;
    const std::string json =
        fmt::format(R"({{{}"inputs":[{{"name":"frames","datatype":"UINT8","shape":[{},{},{},3],)"
                    R"("parameters":{{"binary_data_size":{}}}}}]}})",
                    members, count, side, side, bytes);
    const auto body = std::make_shared<std::string>(json + std::string(bytes, '\0'));
    last_body_ = body;
    Request request{.method = "POST",
                    .path = {"v2", "models", "m", "infer"},
                    .headers = {{"inference-header-content-length", std::to_string(json.size())}},
                    .body = {std::as_bytes(std::span(*body)), body}};
    const auto taker = std::make_shared<StatusTaker>();
    std::future<Status> status = taker->status.get_future();
    try {
      router_.find(request)->handler(request, Reply(taker));
    } catch (const Refusal& refusal) {
      taker->status.set_value(refusal.status());
    }
    return status;
  }

  EngineStats stats() const { return repository_.find("m")->engine().stats(); }

  const test::TempFolder folder_;
  std::shared_mutex pause_;
  std::function<void()> on_step_ = [] {};
  std::weak_ptr<const void> last_body_;
  test::FakeRuntime fake_{2};
  Repository repository_{fake_.runtime, {.models = {{"m", model()}}}};
  Router router_;
};

TEST_F(ProtocolOnFakeGpus, ARefusedRequestLeavesNoFrameInTheQueue) {
  repository_.load("m");
  std::unique_lock paused(pause_);
  std::future<Status> first = send_frames(9);
  std::future<Status> second = send_frames(9);
  std::future<Status> refused = send_frames(9);
  EXPECT_EQ(stats().in_flight, 18);
  std::future<Status> small = send_frames(2);
  paused.unlock();
  EXPECT_EQ(refused.get(), Status::too_many);
  for (auto* each : {&first, &second, &small}) EXPECT_EQ(each->get(), Status::ok);
  EXPECT_EQ(send_frames(10).get(), Status::ok);
  EXPECT_EQ(stats().failed, 0);
}

TEST_F(ProtocolOnFakeGpus, FramesOfALowerPriorityMakeWay) {
  repository_.load("m");
  std::unique_lock paused(pause_);
  for (int i = 0; i < 2; ++i) send_frames(10, 1, R"("parameters":{"priority":2},)");
  std::future<Status> urgent = send_frames(2);
  paused.unlock();
  EXPECT_EQ(urgent.get(), Status::ok);
}

TEST_F(ProtocolOnFakeGpus, TensorsThatWaitForTheModelsOwnOutputsHaveALimitOfTheirOwn) {
  repository_.load("m");
  const auto others = repository_.find("m")->prepared_pixels.take((1 << 26) - 4, 1 << 26);
  EXPECT_EQ(send_frames(2, 1, R"("outputs":[{"name":"y"}],)").get(), Status::too_many);
  EXPECT_EQ(send_frames(10).get(), Status::ok);
}

TEST_F(ProtocolOnFakeGpus, ALargeBodyCountsWhileItsFramesWaitOnTheGpu) {
  repository_.load("m");
  std::unique_lock paused(pause_);
  send_frames(8, 224);
  EXPECT_TRUE(last_body_.expired());
  std::future<Status> large = send_frames(1, 1200);
  EXPECT_FALSE(last_body_.expired());
  paused.unlock();
  EXPECT_EQ(large.get(), Status::ok);
  EXPECT_TRUE(last_body_.expired());
}

TEST_F(ProtocolOnFakeGpus, ALoadThatIsCancelledInItsWarmUpStopsAndLeavesNothing) {
  int steps = 0;
  on_step_ = [&] {
    ++steps;
    repository_.cancel_loads();
  };
  const auto is_cancelled = testing::Property(&Error::code, ErrorCode::cancelled);
  EXPECT_THAT([&] { repository_.load("m"); }, testing::Throws<Error>(is_cancelled));
  EXPECT_EQ(steps, 1);
  EXPECT_EQ(repository_.known().at(0).state, ModelState::failed);
  for (const auto& account : fake_.runtime.memory().accounts) EXPECT_EQ(account.use.bytes, 0);
}

}  // namespace
}  // namespace framewell::server
