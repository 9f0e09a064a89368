#pragma once

#include <thread>

#include "engine/fake_runtime.hpp"
#include "engine/fixtures.hpp"

namespace framewell::test {

/// The public interface over fake GPUs, whose batches a test can hold in mid-run.
class OnFakeGpus : public testing::Test {
 protected:
  void TearDown() override { gate_.open(); }

  const Runtime& start(int gpus, const RuntimeOptions& options = {}) {
    return fake_.emplace(gpus, options).runtime;
  }

  /// The engine is kept until the gate has opened, so that a failed test does not hang.
  const Engine& load(const std::string& name, ModelOptions options = {}) {
    options.name = name;
    options.head = Head::raw;
    return engines_.emplace_back(runtime().load(path_, options));
  }

  /// From now on, every batch of that GPU stops in its run.
  void hold_batches(int gpu = 0) {
    gate_.shut();
    backend(gpu).on_run = [this](const FakeBackend::Run&) { gate_.pass(); };
  }

  /// Returns once the request's batch is held.
  std::future<Result> run_and_hold(const Engine& engine, const RequestOptions& options = {}) {
    auto future = engine.submit(frame_, options);
    gate_.wait_until_holding(++held_);
    return future;
  }

  const Runtime& runtime() const { return fake_.value().runtime; }
  FakeBackend& backend(int gpu = 0) { return *fake_.value().backends.at(gpu); }
  FakeGpu& gpu(int ordinal = 0) { return *fake_.value().gpus.at(ordinal); }

  TempFolder folder_;
  const std::filesystem::path path_ = relu_model({-1, 3, 4, 4}).save(folder_.path() / "fake.onnx");
  const Frame frame_ = noise_frame(4, 4, 0);
  Gate gate_;
  int held_ = 0;
  std::optional<FakeRuntime> fake_;
  std::deque<Engine> engines_;
};

}  // namespace framewell::test
