#pragma once

#include <mutex>
#include <optional>
#include <string>

#include <framewell/pipeline.hpp>

#include "server/cameras/preview_turns.hpp"
#include "server/cameras/trouble_log.hpp"
#include "text/json.hpp"

namespace framewell::server {

/// What the server knows of a source beside its health. It holds no password. Safe from any thread.
class Camera {
 public:
  /// Without a model, it goes through the pipeline file's stages.
  Camera(const SourceSpec& source, std::optional<std::string> model, LogSink log);

  const std::string& name() const { return name_; }
  const std::string& location() const { return location_; }
  bool has_replay() const { return has_replay_; }

  void note_result(const FrameResult& frame);
  void note_reading_error(const Error& error);
  /// For a failure after the frame was read, which the next frame does not mend.
  void note_error(const std::string& message);

  /// As `framewell run` prints it.
  std::string line_of(const FrameResult& frame) const;
  Json describe(const CameraHealth& health) const;

  // Under the lock of Previews.
  PreviewTurns::Place preview_place;
  bool has_preview_under_way = false;

 private:
  void note_stages(const std::vector<StageResult>& stages);
  void report(TroubleLog& troubles, const std::string& message);

  const std::string name_;
  const std::string location_;
  const std::optional<std::string> model_;
  const bool has_replay_;
  const LogSink log_;

  mutable std::mutex mutex_;
  std::optional<int> width_;
  std::optional<int> height_;
  TroubleLog reading_troubles_;
  TroubleLog later_troubles_;
};

}  // namespace framewell::server
