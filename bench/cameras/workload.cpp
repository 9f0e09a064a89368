#include "workload.hpp"

#include <algorithm>
#include <iostream>

namespace bench {
namespace {

constexpr std::size_t wanted_cells = 200;
constexpr std::int64_t box_rows = 4;

/// At full contrast, random weights give hundreds of cells a score of exactly 1.
const framewell::InputOptions low_contrast{.mean = {{-1.5F, -1.5F, -1.5F}},
                                           .deviation = {{4, 4, 4}}};

void add_best_scores(const framewell::Tensor& output, std::vector<float>& scores) {
  const std::int64_t cells = output.shape().at(2);
  for (std::int64_t cell = 0; cell < cells; ++cell) {
    float best = 0;
    for (std::int64_t row = box_rows; row < output.shape()[1]; ++row) {
      best = std::max(best, output.floats()[row * cells + cell]);
    }
    scores.push_back(best);
  }
}

template <typename Counts>
std::int64_t sum(const Counts& counts) {
  std::int64_t all = 0;
  for (const auto& [cause, count] : counts) all += count;
  return all;
}

}  // namespace

Workload::Workload(const std::string& model_path, std::string clip_path)
    : clip(std::move(clip_path)),
      model{model_path, {.name = "detector", .max_batch = 32, .input = low_contrast}},
      runtime({.devices = "cuda",
               .log = [](auto /*level*/, std::string_view line) { std::cerr << line << '\n'; }}) {
  const framewell::Engine engine = runtime.load(model.path, model.options);
  const std::vector<framewell::Frame> frames = decode(16);
  std::vector<float> scores;
  for (const framewell::Frame& frame : frames) {
    const auto outputs = engine.infer({{engine.info().inputs[0].name, engine.prepare(frame)}});
    add_best_scores(outputs.outputs.begin()->second, scores);
  }
  std::ranges::sort(scores, std::greater());
  request.confidence = scores.at(wanted_cells * frames.size());
  cells = static_cast<double>(std::ranges::find(scores, request.confidence) - scores.begin()) /
          static_cast<double>(frames.size());
}

std::vector<framewell::Frame> Workload::decode(int count) const {
  const auto source = runtime.open(clip, {.loop = true});
  std::vector<framewell::Frame> frames(count);
  for (framewell::Frame& frame : frames) frame = source->read().value().frame;
  if (!frames.front().view().location.on_gpu()) throw std::runtime_error("NVDEC is not in use");
  return frames;
}

framewell::PipelineSpec Workload::spec() const {
  return {.models = {{"detector", model}}, .stages = {{.model = "detector", .request = request}}};
}

Interval::Interval(const framewell::Health& before, const framewell::Health& after) {
  for (std::size_t i = 0; i < after.cameras.size(); ++i) {
    const framewell::Traffic& then = before.cameras.at(i).traffic;
    const framewell::Traffic& now = after.cameras[i].traffic;
    received += after.cameras[i].received - before.cameras[i].received;
    answered += now.answered - then.answered;
    dropped += sum(now.drops) - sum(then.drops);
    dropping += now.drops != then.drops ? 1 : 0;
    errors += sum(now.errors) - sum(then.errors);
    fewest = std::min(fewest, now.answered - then.answered);
    most = std::max(most, now.answered - then.answered);
    total_ms += now.latency.total.since(then.latency.total);
  }
}

}  // namespace bench
