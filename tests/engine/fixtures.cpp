#include "engine/fixtures.hpp"

#include <algorithm>

#include "backend/onnxruntime_session.hpp"

namespace framewell::test {

ModelBuilder relu_model(const Shape& shape) {
  ModelBuilder model;
  model.output("y", model.node("Relu", {model.input("x", shape)}), shape);
  return model;
}

Frame noise_frame(int width, int height, unsigned seed) {
  const Tensor pixels = random_tensor({height, width, 3}, seed, 0, 255, DataType::uint8);
  return Frame({.width = width, .height = height, .planes = {{{pixels.view().data}}}},
               pixels.owner());
}

void Gate::shut() {
  const std::lock_guard lock(mutex_);
  shut_ = true;
}

void Gate::open() {
  const std::lock_guard lock(mutex_);
  shut_ = false;
  changed_.notify_all();
}

void Gate::pass() {
  std::unique_lock lock(mutex_);
  ++holding_;
  changed_.notify_all();
  changed_.wait(lock, [&] { return !shut_; });
  --holding_;
  changed_.notify_all();
}

void Gate::wait_until_holding(int threads) {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return holding_ == threads; });
}

LogSink LogLines::sink() {
  return [this](LogLevel level, std::string_view line) {
    const std::lock_guard lock(mutex_);
    lines_.emplace_back(level, line);
  };
}

int LogLines::count(LogLevel level, std::string_view text) const {
  const std::lock_guard lock(mutex_);
  return static_cast<int>(std::ranges::count_if(lines_, [&](const auto& line) {
    return line.first == level && line.second.find(text) != std::string::npos;
  }));
}

std::optional<ErrorCode> outcome(std::future<Result>& future) {
  try {
    future.get();
    return std::nullopt;
  } catch (const Error& error) {
    return error.code();
  }
}

void EngineOn::SetUp() {
  try {
    runtime_.emplace(RuntimeOptions{GetParam(), LogLevel::info, log_.sink()});
  } catch (const Error& error) {
    if (!on_gpu() || error.code() != ErrorCode::device_unavailable) throw;
    skip_without_gpu(error.what());
  }
}

std::filesystem::path EngineOn::save(const ModelBuilder& model) const {
  return model.save(folder_.path() / "model.onnx");
}

Engine EngineOn::load(const ModelBuilder& model, const ModelOptions& options) const {
  return runtime_->load(save(model), options);
}

void EngineOn::expect_reference(const std::filesystem::path& model, const NamedTensors& inputs,
                                const Result& result) const {
  const onnxruntime::Session session(model);
  std::vector<Tensor> ordered;
  for (const std::string& name : session.input_names()) ordered.push_back(inputs.at(name));
  const std::vector<Tensor> expected = session.run(ordered);
  ASSERT_EQ(result.outputs.size(), expected.size());
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const std::string& name = session.output_names()[i];
    EXPECT_LT(relative_error(result.outputs.at(name), expected[i]), tolerance()) << name;
  }
}

INSTANTIATE_TEST_SUITE_P(Each, EngineOn, testing::Values("cpu", "cuda"),
                         [](const auto& instance) { return instance.param; });

}  // namespace framewell::test
