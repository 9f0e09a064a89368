#pragma once

#include <chrono>
#include <string>
#include <vector>

#include <framewell/framewell.hpp>

namespace bench {

using Clock = std::chrono::steady_clock;
using Seconds = std::chrono::duration<double>;

/// A detector with YOLOv8's output, a clip, and the threshold at which about 200 of a frame's cells
/// pass, as in a busy scene: random weights would otherwise give all or none.
struct Workload {
  Workload(const std::string& model_path, std::string clip_path);

  /// Frames of the clip on the GPU. 64 of 1080p are more than any GPU's cache holds.
  std::vector<framewell::Frame> decode(int count) const;
  /// Its one model is "detector", and it has no source.
  framewell::PipelineSpec spec() const;

  std::string clip;
  framewell::ModelSpec model;
  framewell::Runtime runtime;
  framewell::RequestOptions request;
  double cells = 0;  ///< That pass, for each frame.
};

/// What all cameras counted between two snapshots.
struct Interval {
  Interval(const framewell::Health& before, const framewell::Health& after);

  std::int64_t received = 0;
  std::int64_t answered = 0;
  std::int64_t dropped = 0;
  int dropping = 0;  ///< Cameras.
  std::int64_t errors = 0;
  std::int64_t fewest = INT64_MAX;  ///< Answered for one camera, as is the next.
  std::int64_t most = 0;
  framewell::Histogram total_ms;
};

/// Adds cameras "0", "1" and so on, and lets them settle. Returns the seconds until all were up.
double start_cameras(const Workload& work, framewell::Pipeline& pipeline,
                     framewell::SourceSpec source, int count);
/// The cameras' figures over the next while, as members of a JSON object.
std::string watch(const framewell::Runtime& runtime, Seconds time);

/// Each prints one line of JSON, and throws if a result is wrong.
void callers(const Workload& work, int count, Seconds time);
void live(const Workload& work, int cameras, Seconds time);
/// `keys` are a source's in a pipeline file, as in "replay_memory=pinned".
void replay(const Workload& work, int cameras, Seconds time, const std::vector<std::string>& keys);
void overload(const Workload& work, int frames_per_second, Seconds time);
void soak(const Workload& work, std::int64_t frames);

}  // namespace bench
