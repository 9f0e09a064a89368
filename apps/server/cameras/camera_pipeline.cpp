#include "server/cameras/camera_pipeline.hpp"

#include <algorithm>

namespace framewell::server {

CameraPipeline::CameraPipeline(const Runtime& runtime, Repository& repository, PipelineSpec spec,
                               const Events& events, Previews& previews, LogSink log)
    : events_(events),
      previews_(previews),
      log_(std::move(log)),
      pipeline_(runtime, pin_models(repository, std::move(spec)), callbacks()) {}

PipelineSpec CameraPipeline::pin_models(Repository& repository, PipelineSpec spec) {
  for (auto& [name, model] : spec.models) {
    model = pins_.emplace_back(repository.pin(name, "a camera"))->spec;
  }
  return spec;
}

PipelineCallbacks CameraPipeline::callbacks() {
  return {.on_result =
              [this](const FrameResult& frame) {
                const std::shared_ptr<Camera> camera = find(frame.source);
                try {
                  deliver(camera, frame);
                } catch (const std::exception& error) {
                  // It would stop the pipeline, and with it every other camera.
                  camera->note_error(fmt::format("cannot send a result: {}", error.what()));
                }
              },
          .on_error = [this](const std::string& name,
                             const Error& error) { find(name)->note_reading_error(error); },
          .on_clip = [this](const Clip& clip) { log_clip(clip); }};
}

void CameraPipeline::add(const std::shared_ptr<Camera>& camera, const SourceSpec& source) {
  {
    const std::lock_guard lock(mutex_);
    cameras_.emplace(camera->name(), camera);
  }
  try {
    pipeline_.add_source(source);
  } catch (...) {
    forget(camera->name());
    throw;
  }
}

void CameraPipeline::remove(const Camera& camera) {
  pipeline_.remove_source(camera.name());
  previews_.wait_for(camera);
  forget(camera.name());
}

bool CameraPipeline::save_clip(const Camera& camera, const ClipOptions& options) {
  return camera.has_replay() && pipeline_.save_clip(camera.name(), options).has_value();
}

std::string CameraPipeline::failure() {
  try {
    pipeline_.wait(std::chrono::nanoseconds(0));
    return {};
  } catch (const std::exception& error) {
    return error.what();
  }
}

std::shared_ptr<Camera> CameraPipeline::find(const std::string& name) const {
  const std::lock_guard lock(mutex_);
  return cameras_.at(name);
}

void CameraPipeline::forget(const std::string& name) {
  const std::lock_guard lock(mutex_);
  cameras_.erase(name);
}

void CameraPipeline::deliver(const std::shared_ptr<Camera>& camera, const FrameResult& frame) {
  camera->note_result(frame);
  const auto failed = [](const StageResult& stage) { return stage.result.error.has_value(); };
  if (std::ranges::all_of(frame.stages, failed)) return;
  std::string line;
  if (const Audience listeners = events_.audience(Topic::result, frame.source);
      !listeners.empty()) {
    line = camera->line_of(frame);
    send_to(listeners, "result", line);
  }
  previews_.offer(camera, frame, std::move(line));
}

void CameraPipeline::log_clip(const Clip& clip) const {
  // The runtime has logged one that was lost.
  if (clip.path.empty()) return;
  log_(LogLevel::info,
       fmt::format("saved {}: {} frame{} from {:.2f} to {:.2f} s{}", clip.path.string(),
                   clip.frames, clip.frames == 1 ? "" : "s", clip.start, clip.end,
                   clip.missed > 0 ? fmt::format(", and {} missed", clip.missed) : ""));
}

}  // namespace framewell::server
