#include "pipeline/studio.hpp"

#include "engine/fake_runtime.hpp"
#include "pipeline/scripted_backend.hpp"
#include "support/model_builder.hpp"

namespace framewell::test {
namespace {

constexpr int side = 64;

template <typename Counts>
std::int64_t total_of(const Counts& counts) {
  std::int64_t total = 0;
  for (const auto& [key, count] : counts) total += count;
  return total;
}

}  // namespace

void Barrier::pass() {
  std::unique_lock lock(mutex_);
  reached_ = true;
  changed_.notify_all();
  changed_.wait(lock, [&] { return open_; });
}

void Barrier::wait_until_reached() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return reached_; });
}

void Barrier::open() {
  const std::lock_guard lock(mutex_);
  open_ = true;
  changed_.notify_all();
}

Frame numbered_frame(int number) {
  const auto pixels = std::make_shared<std::vector<std::uint8_t>>(side * side, number);
  return Frame({PixelFormat::gray8, side, side, {{{pixels->data()}}}}, pixels);
}

int number_of(const Frame& frame) {
  return *static_cast<const std::uint8_t*>(frame.view().planes[0].data);
}

void Studio::SetUp() {
  ModelBuilder namer;
  const auto means = namer.node("GlobalAveragePool", {namer.input("x", {-1, 3, 8, 8})});
  namer.output("y", namer.node("Flatten", {means}), {-1, 3});
  spec_.models["finder"] = {finder(), {.max_batch = 4, .head = Head::yolov8}};
  spec_.models["namer"] = {namer.save(folder_.path() / "namer.onnx"),
                           {.max_batch = 4, .head = Head::classification}};
  spec_.stages = {{.model = "finder"}};
  spec_.sources = {{.name = "door"}};
}

void Studio::TearDown() {
  barrier_.open();
  if (!runtime_) return;
  if (pipeline_) pipeline_->stop();
  for (const CameraHealth& camera : runtime_->health().cameras) {
    Traffic traffic = camera.traffic;
    traffic.errors.erase(ErrorCode::unreadable_source);
    traffic.errors.erase(ErrorCode::io);
    EXPECT_EQ(camera.received,
              traffic.answered + total_of(traffic.drops) + total_of(traffic.errors))
        << camera.name;
  }
  pipeline_.reset();
  runtime_.reset();
  const MemoryReport memory = ledger_->report();
  EXPECT_EQ(memory.gpu.bytes + memory.pinned.bytes + memory.host.bytes, 0);
}

std::filesystem::path Studio::finder(const std::string& names) {
  ModelBuilder model;
  const auto x = model.input("x", {-1, 3, 32, 32});
  model.output("y", model.node("Reshape", {x, model.integers({-1, 6, 512})}), {-1, 6, 512});
  model.metadata("names", names);
  return model.save(folder_.path() / (std::to_string(++files_) + ".onnx"));
}

std::string Studio::film(int frames) {
  std::string bytes = "YUV4MPEG2 W64 H64 F30:1 Cmono\n";
  for (int number = 1; number <= frames; ++number) {
    bytes += "FRAME\n" + std::string(side * side, static_cast<char>(number));
  }
  return folder_.write(std::to_string(++files_) + ".y4m", bytes);
}

void Studio::start(int gpus) {
  start_runtime(gpus);
  start_pipeline();
}

void Studio::start_runtime(int gpus) {
  Hardware hardware{.host = make_host_device(ledger_)};
  for (int ordinal = 0; ordinal < gpus; ++ordinal) {
    const auto& gpu = gpus_.emplace_back(std::make_shared<FakeGpu>(ordinal, ledger_));
    hardware.gpus.push_back(
        {gpu, std::make_shared<ScriptedBackend>(gpu, std::bind_front(&Studio::answer, this))});
    hardware.gpus.back().codecs = codecs_;
  }
  runtime_ = Runtime::Impl::wrap(
      std::make_shared<Runtime::Impl>(RuntimeOptions{}, ledger_, Log(), std::move(hardware)));
}

void Studio::start_pipeline() {
  PipelineCallbacks callbacks = callbacks_;
  callbacks.on_result = [this](FrameResult result) {
    if (callbacks_.on_result) callbacks_.on_result(result);
    const std::lock_guard lock(mutex_);
    numbers_[result.source].push_back(number_of(std::exchange(result.picture.frame, {})));
    results_[result.source].push_back(result);
    changed_.notify_all();
  };
  pipeline_.emplace(*runtime_, spec_, callbacks);
}

void Studio::answer(const std::string& model, std::span<const FrameJob> batch) {
  if (batch.front().frame.view().format != PixelFormat::gray8) {
    ++loaded_batches_;
    return;
  }
  for (const FrameJob& job : batch) (model == "finder" ? finder_ : namer_)(job);
}

void Studio::feed(const std::string& source, int first, int last) {
  for (int number = first; number <= last; ++number) {
    ASSERT_TRUE(pipeline_->feed(source, numbered_frame(number), number / 30.0));
  }
}

std::vector<FrameResult> Studio::results(const std::string& source, int count) {
  std::unique_lock lock(mutex_);
  const auto enough = [&] { return std::ssize(results_[source]) >= count; };
  if (!changed_.wait_for(lock, std::chrono::seconds(60), enough)) {
    throw std::runtime_error(source + " has too few results");
  }
  return results_[source];
}

std::vector<int> Studio::numbers(const std::string& source) {
  const std::lock_guard lock(mutex_);
  return numbers_[source];
}

CameraHealth Studio::health(const std::string& source) const {
  for (const CameraHealth& camera : runtime_->health().cameras) {
    if (camera.name == source) return camera;
  }
  throw std::runtime_error(source + " has no health");
}

}  // namespace framewell::test
