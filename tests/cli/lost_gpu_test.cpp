#include <gmock/gmock.h>
#include <unistd.h>

#include <cstdlib>

#include "cli/run/run.hpp"
#include "engine/fake_runtime.hpp"
#include "support/model_builder.hpp"
#include "support/support.hpp"

namespace framewell::cli {
namespace {

/// Runs an endless source on a fake GPU that is lost in its tenth batch, and exits as `run` does.
void lose_the_gpu(const test::TempFolder& folder, const std::function<void()>& rest_of_batch) {
  test::ModelBuilder model;
  model.output("y", model.node("Relu", {model.input("x", {1, 3, 2, 2})}), {1, 3, 2, 2});
  RunOptions options;
  options.model_path = model.save(folder.path() / "relu.onnx");
  options.model.head = Head::raw;
  options.sources = {folder.write("grey.pgm", "P5 2 2 255 abcd")};
  options.source.options.loop = true;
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

}  // namespace
}  // namespace framewell::cli
