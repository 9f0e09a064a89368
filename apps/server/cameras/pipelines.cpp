#include "server/cameras/pipelines.hpp"

namespace framewell::server {
namespace {

bool finds_boxes(Head head) {
  return head == Head::yolov5 || head == Head::yolov8 || head == Head::yolo_end_to_end ||
         head == Head::yolox || head == Head::detr;
}

}  // namespace

CameraPipelines::CameraPipelines(Runtime runtime, Repository& repository, const Events& events,
                                 Previews& previews, const CamerasOptions& options)
    : runtime_(std::move(runtime)),
      repository_(repository),
      events_(events),
      previews_(previews),
      options_(options) {}

std::optional<std::string> CameraPipelines::default_model() const {
  if (options_.pipeline) return std::nullopt;
  if (options_.model.empty()) {
    refuse(Status::bad_request, "a camera needs 'model', as the server was started without one");
  }
  return options_.model;
}

std::shared_ptr<CameraPipeline> CameraPipelines::get(const std::optional<std::string>& model) {
  std::erase_if(running_, [](const auto& entry) { return entry.second.expired(); });
  std::shared_ptr<CameraPipeline> pipeline = running_[model].lock();
  if (!pipeline) {
    running_[model] = pipeline = std::make_shared<CameraPipeline>(
        runtime_, repository_, model ? spec_for(*model) : options_.pipeline.value(), events_,
        previews_, options_.log);
  }
  return pipeline;
}

PipelineSpec CameraPipelines::spec_for(const std::string& model) const {
  const std::shared_ptr<const ModelInfo> info = repository_.find(model)->info;
  if (!info->head || !info->input) {
    refuse(Status::bad_request, "'{}' takes no frames: {}", model, info->why_no_frames);
  }
  PipelineSpec spec{.models = {{model, {}}}, .stages = {options_.stage}};
  StageSpec& stage = spec.stages[0];
  stage.name = stage.model = model;
  if (model == options_.model) {
    spec.clips = options_.clips;
    for (ClipRule& rule : spec.clips) rule.stage = model;
  } else {
    // The operator chose these with the first model in mind.
    stage.classes.clear();
    stage.request.classes.clear();
    if (!finds_boxes(*info->head)) stage.track.reset();
  }
  return spec;
}

}  // namespace framewell::server
