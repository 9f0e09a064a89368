#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>

#include "cli/run/run.hpp"
#include "cli/run/signals.hpp"
#include "cli/serve/setup.hpp"
#include "engine/fake_runtime.hpp"
#include "server/http/client.hpp"
#include "support/model_builder.hpp"
#include "support/support.hpp"

namespace framewell::cli {
namespace {

void ask_for_endless_work(const test::TempFolder& folder, RunOptions& options) {
  test::ModelBuilder model;
  model.output("y", model.node("Relu", {model.input("x", {1, 3, 2, 2})}), {1, 3, 2, 2});
  options.model_path = model.save(folder.path() / "relu.onnx");
  options.model.head = Head::raw;
  options.sources = {folder.write("grey.pgm", "P5 2 2 255 abcd")};
  options.source.options.loop = true;
}

/// Runs an endless source on a fake GPU that is lost in its tenth batch, and exits as `run` does.
void lose_the_gpu(const test::TempFolder& folder, const std::function<void()>& rest_of_batch) {
  RunOptions options;
  ask_for_endless_work(folder, options);
  options.out = folder.path() / "lines";

  test::FakeRuntime fake;
  std::atomic<int> batches = 0;
  fake.backends[0]->on_run = [&](const test::FakeBackend::Run&) {
    std::error_code ignored;
    if (!std::filesystem::exists(options.out, ignored) || ++batches != 10) return;
    fake.gpus[0]->lost = true;
    rest_of_batch();
  };
  Console console({});
  std::_Exit(
      static_cast<int>(run_plan(plan_run(options, console), options, fake.runtime, 0, console)));
}

TEST(LostGpuDeathTest, EndsTheRunWithStatusThree) {
  const test::TempFolder folder;
  EXPECT_EXIT(
      lose_the_gpu(folder, [] { throw Error(ErrorCode::device_lost, "an illegal address"); }),
      testing::ExitedWithCode(3), "framewell: error: .*an illegal address");
}

TEST(LostGpuDeathTest, EvenIfACallIntoItsDriverNeverReturns) {
  const test::TempFolder folder;
  EXPECT_EXIT(lose_the_gpu(folder, pause), testing::ExitedWithCode(3),
              "framewell: error: .*an illegal address");
}

/// Loses the GPU once the server is ready, prints what its probes then say, and sends it SIGTERM.
void lose_the_servers_gpu(const test::TempFolder& folder) {
  using namespace server::wire_test;
  ServeOptions options;
  ask_for_endless_work(folder, options);
  options.after_loss = std::chrono::minutes(5);
  test::FakeRuntime fake;
  std::atomic<bool> doomed = false;
  fake.backends[0]->on_run = [&](const test::FakeBackend::Run&) {
    if (!doomed) return;
    fake.gpus[0]->lost = true;
    throw Error(ErrorCode::device_lost, "an illegal address");
  };
  server::Events events;
  server::Listener listener({.port = 0});
  catch_interrupts();
  const std::jthread prober([&] {
    const auto status_of = [&](const char* path) { return Client(listener).ask(get(path)).status; };
    const bool was_ready = comes_about([&] { return status_of("/v2/health/ready") == 200; });
    doomed = true;
    comes_about([&] { return !fake.runtime.ready(); });
    fmt::print(stderr, "was ready {}; ready {}, model {}, live {}\n", was_ready,
               status_of("/v2/health/ready"), status_of("/v2/models/relu/ready"),
               status_of("/v2/health/live"));
    kill(getpid(), SIGTERM);
  });
  Console console({});
  const Plan plan = plan_serving(options, console);
  std::_Exit(static_cast<int>(serve_plan(plan, options, fake.runtime, listener, events, console)));
}

TEST(LostGpuDeathTest, LeavesTheServerAliveButNotReadyAndThenEndsItWithStatusThree) {
  const test::TempFolder folder;
  EXPECT_EXIT(lose_the_servers_gpu(folder), testing::ExitedWithCode(3),
              "was ready true; ready 503, model 503, live 200");
}

}  // namespace
}  // namespace framewell::cli
