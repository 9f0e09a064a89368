#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <framewell/export.hpp>
#include <framewell/replay.hpp>
#include <framewell/runtime.hpp>

namespace framewell {

struct ModelSpec {
  std::filesystem::path path;
  ModelOptions options;  ///< An empty name means its key in PipelineSpec::models.
  std::string origin;    ///< Where it was written, as "site.toml:12". Its errors begin with that.
  std::optional<Engine> engine;  ///< To use instead of loading `path`. Its reloads apply here too.
};

/// A file, a camera, or frames that you feed.
struct SourceSpec {
  std::string name;      ///< Unique in its pipeline. Empty means the location, less any password.
  std::string location;  ///< A path or URL. Empty for a source whose frames you feed.
  SourceOptions options;
  double weight = 1;              ///< Its share under overload, beside the other cameras' weights.
  std::optional<double> max_fps;  ///< By the frames' own times, so it thins a file too.
  std::optional<std::int64_t> frames;   ///< It ends after this many results.
  Correction correction;                ///< For every stage, in place of its request's.
  std::optional<ReplayOptions> replay;  ///< Keeps its latest answered frames, for clips.
  std::string origin;                   ///< As in ModelSpec.
};

/// ByteTrack's, with its defaults.
struct TrackOptions {
  float low_score = 0.1F;  ///< A detection above it, but not above `confidence`, can keep a track.
  float min_iou = 0.2F;    ///< Between a track's predicted box and a detection that continues it.
  std::chrono::milliseconds memory{1000};  ///< How long a track that is not seen keeps its id.
};

/// One model's work on each frame, or on each finding of an earlier stage.
struct StageSpec {
  std::string name;   ///< Empty means the model's.
  std::string model;  ///< A key of PipelineSpec::models.
  /// An earlier stage, whose boxes or lines of text this one runs on. Empty means whole frames.
  std::string from;
  std::vector<std::string> from_classes;  ///< Only boxes of these labels. Empty means all.
  /// Only frames of these. Empty means all. A spec that has sources must have these.
  std::vector<std::string> sources;
  std::vector<std::string> classes;  ///< Labels to report, beside `request.classes`.
  RequestOptions request;
  std::optional<TrackOptions> track;
  /// Runs once for each track of `from`; later frames repeat that result.
  bool once_per_track = false;
  std::string origin;  ///< As in ModelSpec.
};

/// All that a pipeline starts with.
struct PipelineSpec {
  std::map<std::string, ModelSpec> models;
  std::vector<SourceSpec> sources;
  std::vector<StageSpec> stages;
  std::vector<ClipRule> clips;
};

/// What one stage found in a frame, or in one finding of an earlier stage.
struct StageResult {
  std::string stage;
  Result result;
  /// With tracking, each detection's id, which is its source's own and never used again.
  std::vector<std::int64_t> tracks;
  /// For each detection or line, what the stages that read this one made of it. Empty without any.
  /// A stage is missing where it passed over the finding.
  std::vector<std::vector<StageResult>> parts;
  bool repeated = false;  ///< It was worked out in an earlier frame of the same track.
};

/// A frame, with all that its stages found.
struct FrameResult {
  std::string source;
  SourceFrame picture;
  std::vector<StageResult> stages;  ///< Those that run on whole frames, in their order.
  double total_ms = 0;              ///< From the decoded frame to here.
};

/// These run on the pipeline's threads. One source's calls come one at a time and in order, while
/// different sources' may overlap. A slow one holds back its own source alone. They may call the
/// pipeline, but cannot wait for it: there wait() throws, and stop() and remove_source() only
/// begin.
struct PipelineCallbacks {
  std::function<void(const FrameResult&)> on_result;
  std::function<void(const std::string& source, const SourceInfo&)> on_open;
  /// For a failure to open or read. A stage's failure is in its Result::error.
  std::function<void(const std::string& source, const Error&)> on_error;
  /// A source's last call, however it ended.
  std::function<void(const std::string& source)> on_end;
  /// For each file of a clip, once it is complete or lost.
  std::function<void(const Clip&)> on_clip;
};

/// Takes sources through stages. Of a file every frame is answered. Of a camera the newest is, and
/// under overload cameras get fair shares. Safe from any thread.
class FRAMEWELL_API Pipeline {
 public:
  /// Checks the spec, loads the models, and then starts the sources.
  Pipeline(const Runtime& runtime, const PipelineSpec& spec, PipelineCallbacks callbacks);
  Pipeline(Pipeline&&) noexcept;
  Pipeline& operator=(Pipeline&&) noexcept;
  /// Stops.
  ~Pipeline();

  /// Starts it at once. Its name must be free.
  void add_source(const SourceSpec& source);
  /// Returns once the frames that it has given are answered. A source that ends in any other way
  /// stays in Runtime::health().
  void remove_source(const std::string& name);
  /// Hands a frame to a source that has no location, which counts as a camera, and does not wait.
  /// `time` is in seconds; without it, the clock's. Returns false if the source has ended.
  bool feed(const std::string& source, const Frame& frame, std::optional<double> time = {});

  /// Starts to save the frames round a moment from a source's replay buffer, and does not wait.
  /// `time` is a frame's; without it, that of the latest to reach on_result. Returns Clip::id, or
  /// nothing if the source has ended.
  std::optional<std::int64_t> save_clip(const std::string& source, const ClipOptions& options = {},
                                        std::optional<double> time = {});

  /// To reload it, or to send it requests of your own.
  Engine engine(const std::string& model) const;

  /// Returns whether every source has ended and been answered. Throws ErrorCode::device_lost, or
  /// what a callback threw; either stops the pipeline.
  bool wait(std::optional<std::chrono::nanoseconds> longest = {});
  /// Ends every source, and returns once the frames that they have given are answered and their
  /// clips are written.
  void stop();

 private:
  class Impl;
  std::shared_ptr<Impl> impl_;
};

}  // namespace framewell
