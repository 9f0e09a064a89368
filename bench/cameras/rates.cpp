#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <cmath>
#include <ctime>
#include <thread>

#include "workload.hpp"

namespace bench {
namespace {

using namespace framewell;
using namespace std::chrono_literals;

constexpr int distinct_frames = 64;
constexpr int fed_cameras = 400;
constexpr int feeders = 4;

/// Scores near the threshold may pass in one batch size and not in another, so only the best count.
bool agree(const Result& result, const Result& solo) {
  if (result.detections.empty() || solo.detections.empty()) {
    return result.detections.size() + solo.detections.size() < 3;
  }
  return std::abs(result.detections[0].score - solo.detections[0].score) < 0.01;
}

double cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

}  // namespace

std::string watch(const Runtime& runtime, Seconds time) {
  const Health before = runtime.health();
  const auto start = Clock::now();
  const double cpu_before = cpu_seconds();
  std::this_thread::sleep_for(time);
  const Interval counted(before, runtime.health());
  const double seconds = Seconds(Clock::now() - start).count();
  if (counted.errors > 0) throw std::runtime_error("some frames failed");
  const auto rate = [&](std::int64_t frames) { return static_cast<double>(frames) / seconds; };
  return fmt::format(
      R"("offered":{:.0f},"frames_per_second":{:.0f},"dropped":{},"dropping":{},"fewest":{},"most":{},)"
      R"("p50_ms":{:.2f},"p99_ms":{:.2f},"max_ms":{:.2f},"cores":{:.1f})",
      rate(counted.received), rate(counted.answered), counted.dropped, counted.dropping,
      counted.fewest, counted.most, counted.total_ms.percentile(0.5),
      counted.total_ms.percentile(0.99), counted.total_ms.percentile(1),
      (cpu_seconds() - cpu_before) / seconds);
}

double start_cameras(const Workload& work, Pipeline& pipeline, SourceSpec source, int count) {
  const auto start = Clock::now();
  for (int camera = 0; camera < count; ++camera) {
    source.name = std::to_string(camera);
    pipeline.add_source(source);
  }
  const auto is_up = [](const CameraHealth& camera) { return camera.traffic.answered > 0; };
  while (!std::ranges::all_of(work.runtime.health().cameras, is_up)) {
    if (Clock::now() - start > 3min) throw std::runtime_error("the cameras did not all start");
    pipeline.wait(200ms);
  }
  const double seconds = Seconds(Clock::now() - start).count();
  // They catch up on what they missed while other decoders opened.
  pipeline.wait(5s);
  return seconds;
}

void callers(const Workload& work, int count, Seconds time) {
  const std::vector<Frame> frames = work.decode(count);
  std::vector<Engine> engines;
  std::vector<Result> solo;
  for (const Frame& frame : frames) {
    // As a program with an engine for each camera would.
    engines.push_back(work.runtime.load(work.model.path, work.model.options));
    solo.push_back(engines.back().infer(frame, work.request));
  }
  std::atomic<std::int64_t> answered = 0;
  std::atomic<std::int64_t> wrong = 0;
  std::vector<std::jthread> threads(frames.size());
  for (std::size_t i = 0; i < frames.size(); ++i) {
    threads[i] = std::jthread([&, i](const std::stop_token& stop) {
      for (; !stop.stop_requested(); ++answered) {
        if (!agree(engines[i].infer(frames[i], work.request), solo[i])) ++wrong;
      }
    });
  }
  std::this_thread::sleep_for(500ms);
  const auto start = Clock::now();
  const std::int64_t before = answered;
  std::this_thread::sleep_for(time);
  const double rate =
      static_cast<double>(answered - before) / Seconds(Clock::now() - start).count();
  threads.clear();
  if (wrong > 0) throw std::runtime_error(fmt::format("{} results were wrong", wrong.load()));
  fmt::print(R"({{"frames_per_second":{:.0f},"p99_ms":{:.2f},"cells":{:.0f},"boxes":{}}})"
             "\n",
             rate, work.runtime.health().models.at(0).traffic.latency.total.percentile(0.99),
             work.cells, solo[0].detections.size());
}

void live(const Workload& work, int cameras, Seconds time) {
  std::atomic<std::int64_t> boxes = 0;
  Pipeline pipeline(work.runtime, work.spec(), {.on_result = [&](const FrameResult& frame) {
                      boxes += std::ssize(frame.stages[0].result.detections);
                    }});
  const std::int64_t memory_before = own_memory().at(0).total.value_or(0);
  const double start_seconds =
      start_cameras(work, pipeline, {"", work.clip, {.realtime = true, .loop = true}}, cameras);

  const std::string figures = watch(work.runtime, time);
  if (boxes == 0) throw std::runtime_error("no box was found");
  const std::int64_t memory = own_memory().at(0).total.value_or(0) - memory_before;
  fmt::print(R"({{{},"start_seconds":{:.1f},"mebibytes_each":{}}})"
             "\n",
             figures, start_seconds, (memory / cameras) >> 20);
}

void overload(const Workload& work, int frames_per_second, Seconds time) {
  const std::vector<Frame> frames = work.decode(distinct_frames);
  PipelineSpec spec = work.spec();
  for (int camera = 0; camera < fed_cameras; ++camera) {
    spec.sources.push_back({std::to_string(camera)});
  }
  Pipeline pipeline(work.runtime, spec, {});
  const Seconds gap(static_cast<double>(feeders) / frames_per_second);
  std::vector<std::jthread> threads(feeders);
  for (int first = 0; first < feeders; ++first) {
    threads[first] = std::jthread([&, first](const std::stop_token& stop) {
      const auto start = Clock::now();
      for (std::int64_t turn = 0; !stop.stop_requested(); ++turn) {
        std::this_thread::sleep_until(start + turn * gap);
        const std::int64_t camera = (first + turn * feeders) % fed_cameras;
        pipeline.feed(spec.sources[camera].name, frames[camera % distinct_frames]);
      }
    });
  }
  pipeline.wait(1s);
  fmt::print(R"({{{},"cameras":{}}})"
             "\n",
             watch(work.runtime, time), fed_cameras);
}

}  // namespace bench
