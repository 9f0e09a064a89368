#include "server/cameras/camera.hpp"

#include <framewell/json.hpp>

#include "server/cameras/locations.hpp"

namespace framewell::server {

Camera::Camera(const SourceSpec& source, std::optional<std::string> model, LogSink log)
    : name_(source.name),
      location_(less_password(source.location)),
      model_(std::move(model)),
      has_replay_(source.replay.has_value()),
      log_(std::move(log)) {}

void Camera::note_result(const FrameResult& frame) {
  {
    const std::lock_guard lock(mutex_);
    width_ = frame.picture.frame.width();
    height_ = frame.picture.frame.height();
    // A folder that loops meets its bad image again and again.
    if (frame.picture.file.empty()) reading_troubles_.recover();
  }
  note_stages(frame.stages);
}

void Camera::note_stages(const std::vector<StageResult>& stages) {
  for (const StageResult& stage : stages) {
    for (const std::vector<StageResult>& later : stage.parts) note_stages(later);
    const std::optional<Error>& error = stage.result.error;
    // These are drops, which the runtime counts.
    if (error && error->code() != ErrorCode::deadline_exceeded &&
        error->code() != ErrorCode::queue_full) {
      note_error(error->what());
    }
  }
}

void Camera::note_reading_error(const Error& error) { report(reading_troubles_, error.what()); }

void Camera::note_error(const std::string& message) { report(later_troubles_, message); }

void Camera::report(TroubleLog& troubles, const std::string& message) {
  std::unique_lock lock(mutex_);
  const auto line = troubles.line_for(message, TroubleLog::Clock::now());
  lock.unlock();
  if (!line) return;
  // A source's errors begin with its location, which may be its name too.
  log_(LogLevel::error, line->starts_with(name_ + ": ") ? *line : name_ + ": " + *line);
}

std::string Camera::line_of(const FrameResult& frame) const {
  return to_json(frame, {.name_stages = !model_});
}

Json Camera::describe(const CameraHealth& health) const {
  Json object = Json::verbatim(to_json(health));
  const std::lock_guard lock(mutex_);
  return object.add("location", location_)
      .add("model", model_)
      .add("width", width_)
      .add("height", height_);
}

}  // namespace framewell::server
