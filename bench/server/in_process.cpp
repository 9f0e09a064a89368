#include <chrono>
#include <future>

#include <fmt/format.h>

#include <framewell/runtime.hpp>

#include "load.hpp"

namespace {

constexpr int max_batch = 32;

double frames_per_second(const framewell::Engine& engine, std::span<const framewell::Frame> frames,
                         int threads, double seconds) {
  const auto start = std::chrono::steady_clock::now();
  const auto elapsed = [start] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  std::vector<std::future<std::int64_t>> callers(threads);
  for (auto& caller : callers) {
    caller = std::async(std::launch::async, [&] {
      std::int64_t answered = 0;
      while (elapsed() < seconds) {
        for (const framewell::Result& result : engine.infer(frames)) answered += !result.error;
      }
      return answered;
    });
  }
  std::int64_t total = 0;
  for (auto& caller : callers) total += caller.get();
  return static_cast<double>(total) / elapsed();
}

}  // namespace

std::string run_in_process(const std::string& model, const std::string& device, double seconds) {
  const framewell::Runtime runtime({.devices = device});
  const framewell::Engine engine = runtime.load(model, {.max_batch = max_batch});
  const std::vector<std::uint8_t> pixels = request_pixels();
  std::vector<framewell::Frame> frames;
  SeenScores scores;
  for (int index = 0; index < request_frames; ++index) {
    frames.emplace_back(framewell::FrameView{
        .width = frame_side, .height = frame_side, .planes = {{{&pixels[index * frame_bytes]}}}});
    // Each bucket rounds in its own way.
    for (std::vector batch{frames.back()}; batch.size() <= max_batch;
         batch.push_back(frames.back()))
      scores[index].insert(engine.infer(batch).front().classes.at(0).score);
  }
  std::vector<std::string> rates;
  for (const int threads : {8, 16, 32, 64}) {
    rates.push_back(fmt::format(R"("{}":{:.0f})", threads,
                                frames_per_second(engine, frames, threads, seconds)));
  }
  return fmt::format(R"({{"device":"{}","frames_per_second":{{{}}},"scores":{}}})",
                     runtime.devices().at(0).name, fmt::join(rates, ","), scores_json(scores));
}
