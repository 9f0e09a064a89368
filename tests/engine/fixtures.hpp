#pragma once

#include <condition_variable>
#include <mutex>
#include <optional>

#include <framewell/framewell.hpp>

#include "support/model_builder.hpp"
#include "support/support.hpp"

namespace framewell::test {

/// "x" to "y" = max(x, 0).
ModelBuilder relu_model(const Shape& shape);

/// Packed RGB noise that owns its pixels.
Frame noise_frame(int width, int height, unsigned seed);

/// Holds the threads that pass it while it is shut.
class Gate {
 public:
  void shut();
  void open();
  void pass();
  void wait_until_holding(int threads);

 private:
  std::mutex mutex_;
  std::condition_variable changed_;
  bool shut_ = false;
  int holding_ = 0;
};

class LogLines {
 public:
  LogSink sink();
  int count(LogLevel level, std::string_view text) const;

 private:
  mutable std::mutex mutex_;
  std::vector<std::pair<LogLevel, std::string>> lines_;
};

/// Nothing for an answer.
std::optional<ErrorCode> outcome(std::future<Result>& future);

/// The public interface on the device that the parameter names.
class EngineOn : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override;
  void TearDown() override { gate_.open(); }

  bool on_gpu() const { return GetParam() == "cuda"; }
  double tolerance() const { return on_gpu() ? 1e-2 : 1e-5; }
  std::filesystem::path save(const ModelBuilder& model) const;
  Engine load(const ModelBuilder& model, const ModelOptions& options) const;

  /// Keeps both slots in a callback until `gate_` opens, so that requests pile up.
  template <typename Input>
  void occupy_slots(const Engine& engine, const Input& input) {
    gate_.shut();
    for (int slot = 1; slot <= 2; ++slot) {
      engine.submit(input, {}, [this](const Result&) { gate_.pass(); });
      gate_.wait_until_holding(slot);
    }
  }

  /// Against ONNX Runtime, called directly.
  void expect_reference(const std::filesystem::path& model, const NamedTensors& inputs,
                        const Result& result) const;

  TempFolder folder_;
  LogLines log_;
  Gate gate_;
  std::optional<Runtime> runtime_;
};

}  // namespace framewell::test
