#include "pipeline/file/keys.hpp"

#include <cmath>

#include <framewell/limits.hpp>

#include "core/fail.hpp"
#include "pipeline/file/values.hpp"

namespace framewell::typed {
namespace {

using Text = std::string_view;

float fraction(Text text) { return static_cast<float>(number(text, 0, 1)); }

std::chrono::milliseconds milliseconds(Text text) {
  return std::chrono::milliseconds(count(text, 86'400'000));
}

std::string word(Text text, const std::vector<std::string>& words) {
  return words[choice(text, words)];
}

void set_device(RuntimeOptions& runtime, Text text) {
  const bool numbered = text.starts_with("cuda:") && !numbers(text.substr(5)).empty() &&
                        text.find_first_not_of("0123456789,", 5) == Text::npos;
  if (!numbered && text != "auto" && text != "cpu" && text != "cuda") {
    fail(ErrorCode::invalid_argument, "expected auto, cpu, cuda, or GPUs by number as in cuda:0,1");
  }
  runtime.devices = text;
}

void set_size(ModelOptions& model, Text text) {
  const auto [width, height] = size(text);
  model.input.width = width;
  model.input.height = height;
}

/// Any of its keys gives a source a replay buffer.
ReplayOptions& replay_of(SourceSpec& source) {
  return source.replay ? *source.replay : source.replay.emplace();
}

void set_replay(SourceSpec& source, Text text) {
  if (text == "false") return source.replay.reset();
  if (text == "true") {
    replay_of(source);
  } else {
    replay_of(source).length = seconds(text);
  }
}

void set_replay_memory(SourceSpec& source, Text text) {
  replay_of(source).memory = named(text, MemoryKind::gpu);
}

std::chrono::milliseconds seconds_or_none(Text text) {
  return std::chrono::milliseconds(std::llround(number(text, 0, 86'400) * 1000));
}

}  // namespace

Keys<RuntimeOptions> runtime_keys() {
  using R = RuntimeOptions;
  static constexpr auto keys = std::to_array<Key<R>>({
      {"device", set_device},
      {"memory_budget", [](R& r, Text t) { r.memory_budget = bytes(t); }},
      {"batches_in_flight", [](R& r, Text t) { r.batches_in_flight = count(t, 1024); }},
      {"pinning", [](R& r, Text t) { r.pin_threads = truth(t); }},
  });
  return keys;
}

Keys<HealthOptions> health_keys() {
  using H = HealthOptions;
  static constexpr auto keys = std::to_array<Key<H>>({
      {"slow_request_ms", [](H& h, Text t) { h.slow_request = milliseconds(t); }},
      {"slowdown_ratio", [](H& h, Text t) { h.slowdown_ratio = number(t, 1.01, 1000); }},
      {"slowdown_time", [](H& h, Text t) { h.slowdown_time = seconds(t); }},
      {"stall", [](H& h, Text t) { h.stall = seconds(t); }},
      {"camera_gap", [](H& h, Text t) { h.camera_gap = seconds(t); }},
      {"growth_time", [](H& h, Text t) { h.growth_time = seconds(t); }},
  });
  return keys;
}

Keys<ModelOptions> model_keys() {
  using M = ModelOptions;
  static constexpr auto keys = std::to_array<Key<M>>({
      {"head", [](M& m, Text t) { m.head = named(t, Head::raw); }},
      {"size", set_size},
      {"shape", [](M& m, Text t) { shape(t, m); }, Form::several},
      {"resize", [](M& m, Text t) { m.input.resize = named(t, Resize::crop); }},
      {"order", [](M& m, Text t) { m.input.order = named(t, ChannelOrder::bgr); }},
      {"scale", [](M& m, Text t) { m.input.scale = static_cast<float>(ratio(t)); }},
      {"mean", [](M& m, Text t) { m.input.mean = channels(t); }, Form::numbers},
      {"std", [](M& m, Text t) { m.input.deviation = channels(t); }, Form::numbers},
      {"padding", [](M& m, Text t) { m.input.padding = static_cast<float>(number(t, 0, 255)); }},
      {"max_batch", [](M& m, Text t) { m.max_batch = count(t, limits::batch); }},
      {"max_queue", [](M& m, Text t) { m.max_queue = count(t, 1 << 30); }},
      {"backend",
       [](M& m, Text t) {
         m.backend = word(t, {"cuda", "onnxruntime"});
       }},
      {"provider", [](M& m, Text t) { m.provider = word(t, {"cpu", "cuda", "tensorrt"}); }},
      {"precision", [](M& m, Text t) { m.precision = named(t, Precision::float32); }},
      {"graphs", [](M& m, Text t) { m.cuda_graphs = truth(t); }},
      {"cache", [](M& m, Text t) { m.cache = truth(t); }},
      {"shape_cache", [](M& m, Text t) { m.shape_cache_bytes = bytes(t); }},
  });
  return keys;
}

Keys<SourceSpec> source_keys() {
  using S = SourceSpec;
  static constexpr auto keys = std::to_array<Key<S>>({
      {"weight", [](S& s, Text t) { s.weight = number(t, 0.01, 1000); }},
      {"max_fps", [](S& s, Text t) { s.max_fps = number(t, 0.001, 1'000'000); }},
      {"frames", [](S& s, Text t) { s.frames = whole_number(t, 1, INT64_MAX); }},
      {"realtime", [](S& s, Text t) { s.options.realtime = truth(t); }},
      {"loop", [](S& s, Text t) { s.options.loop = truth(t); }},
      {"reconnect", [](S& s, Text t) { s.options.reconnect = truth(t); }},
      {"timeout", [](S& s, Text t) { s.options.timeout = seconds(t); }},
      {"max_backoff", [](S& s, Text t) { s.options.max_backoff = seconds(t); }},
      {"max_lag", [](S& s, Text t) { s.options.max_lag = seconds(t); }},
      {"cpu_decode", [](S& s, Text t) { s.options.gpu_decode = !truth(t); }},
      {"color_matrix", [](S& s, Text t) { s.options.matrix = static_cast<ColorMatrix>(choice(t, {"bt601", "bt709", "bt2020"})); }},
      {"color_range", [](S& s, Text t) { s.options.range = static_cast<ColorRange>(choice(t, {"limited", "full"})); }},
      {"replay_budget", [](S& s, Text t) { replay_of(s).budget_bytes = bytes(t); }},
      {"replay_memory", set_replay_memory},
      {"replay_key_interval", [](S& s, Text t) { replay_of(s).key_interval = count(t, limits::replay_key_interval); }},
      {"replay", set_replay},
  });
  return keys;
}

Keys<RequestOptions> request_keys() {
  using R = RequestOptions;
  static constexpr auto keys = std::to_array<Key<R>>({
      {"conf", [](R& r, Text t) { r.confidence = r.text.line_threshold = fraction(t); }},
      {"iou", [](R& r, Text t) { r.iou = fraction(t); }},
      {"max_detections", [](R& r, Text t) { r.max_detections = count(t, limits::detections); }},
      {"top_k", [](R& r, Text t) { r.top_k = count(t, limits::detections); }},
      {"text_threshold", [](R& r, Text t) { r.text.pixel_threshold = fraction(t); }},
      {"unclip", [](R& r, Text t) { r.text.unclip_ratio = static_cast<float>(number(t, 0, 10)); }},
      {"priority",
       [](R& r, Text t) { r.priority = static_cast<int>(whole_number(t, -1000, 1000)); }},
      {"deadline_ms", [](R& r, Text t) { r.deadline = milliseconds(t); }},
  });
  return keys;
}

Keys<TrackOptions> track_keys() {
  using T = TrackOptions;
  static constexpr auto keys = std::to_array<Key<T>>({
      {"low_score", [](T& o, Text t) { o.low_score = fraction(t); }},
      {"min_iou", [](T& o, Text t) { o.min_iou = fraction(t); }},
      {"memory", [](T& o, Text t) { o.memory = seconds(t); }},
  });
  return keys;
}

Keys<ClipRule> clip_keys() {
  using C = ClipRule;
  static constexpr auto keys = std::to_array<Key<C>>({
      {"conf", [](C& c, Text t) { c.min_score = fraction(t); }},
      {"before", [](C& c, Text t) { c.clip.before = seconds_or_none(t); }},
      {"after", [](C& c, Text t) { c.clip.after = seconds_or_none(t); }},
      {"split", [](C& c, Text t) { c.clip.split = seconds(t); }},
  });
  return keys;
}

}  // namespace framewell::typed
