#include <cmath>

#include "capi/polled_pipeline.hpp"
#include "capi/result.hpp"
#include "capi/runtime.hpp"
#include "capi/settings.hpp"
#include "capi/views.hpp"

namespace framewell::capi {
namespace {

std::optional<double> unless_nan(double time) {
  return std::isnan(time) ? std::nullopt : std::optional(time);
}

}  // namespace
}  // namespace framewell::capi

using namespace framewell;
using namespace framewell::capi;

fw_status fw_pipeline_open(fw_runtime runtime, const char* path, const fw_pipeline_options* options,
                           fw_pipeline* pipeline, fw_error* error) {
  return guarded(error, [&] {
    fw_handle& made = handle_slot(pipeline, "pipeline");
    const Use<RuntimeObject> owner(runtime);
    PipelineFile file = read_pipeline(required(path, "path"));
    for (auto& [name, model] : file.pipeline.models) cancel_with(*owner, model.options);
    made = adopt(owner, std::make_unique<PolledPipeline>(owner->value, file, options_of(options)));
  });
}

fw_status fw_pipeline_add_source(fw_pipeline pipeline, const char* name, const char* location,
                                 const char* settings, fw_error* error) {
  return guarded(error, [&] {
    const Use<PolledPipeline> held(pipeline);
    SourceSpec source = source_settings(settings, held->source_defaults());
    source.name = or_empty(name);
    source.location = or_empty(location);
    held->pipeline().add_source(source);
  });
}

fw_status fw_pipeline_remove_source(fw_pipeline pipeline, const char* name, fw_error* error) {
  return guarded(error, [&] {
    const Use<PolledPipeline> held(pipeline);
    held->without_waiting_for_polls(
        [&] { held->pipeline().remove_source(required(name, "name")); });
  });
}

fw_status fw_pipeline_feed(fw_pipeline pipeline, const char* source, fw_frame frame, double time,
                           fw_error* error) {
  return guarded(error, [&] {
    const Use<PolledPipeline> held(pipeline);
    const Use<FrameObject> fed(frame);
    return held->pipeline().feed(required(source, "source"), fed->picture.frame, unless_nan(time))
               ? FW_OK
               : FW_END;
  });
}

fw_status fw_pipeline_poll(fw_pipeline pipeline, int64_t timeout_ms, fw_result* result,
                           int64_t* dropped, fw_error* error) {
  return guarded(error, [&] {
    fw_handle& made = handle_slot(result, "result");
    const Use<PolledPipeline> held(pipeline);
    return held->poll(deadline_after(timeout_ms), dropped,
                      [&](const PolledPipeline::Delivery& frame) {
                        made = adopt(held, std::make_unique<ResultObject>(frame));
                      });
  });
}

fw_status fw_pipeline_poll_event(fw_pipeline pipeline, int64_t timeout_ms, char* json,
                                 int64_t capacity, int64_t* needed, int64_t* dropped,
                                 fw_error* error) {
  return guarded(error, [&] {
    const Room room(json, capacity, needed, "json");
    return Use<PolledPipeline>(pipeline)->events().poll_into(room, timeout_ms, dropped);
  });
}

fw_status fw_pipeline_save_clip(fw_pipeline pipeline, const char* source, double time,
                                const char* settings, int64_t* id, fw_error* error) {
  return guarded(error, [&] {
    const Use<PolledPipeline> held(pipeline);
    const std::optional<std::int64_t> clip = held->pipeline().save_clip(
        required(source, "source"), clip_settings(settings), unless_nan(time));
    if (id != nullptr) *id = clip.value_or(0);
    return clip ? FW_OK : FW_END;
  });
}

fw_status fw_pipeline_engine(fw_pipeline pipeline, const char* model, fw_engine* engine,
                             fw_error* error) {
  return guarded(error, [&] {
    fw_handle& made = handle_slot(engine, "engine");
    const Use<PolledPipeline> held(pipeline);
    made = adopt(held,
                 std::make_unique<EngineObject>(held->pipeline().engine(required(model, "model"))));
  });
}

fw_status fw_pipeline_stop(fw_pipeline pipeline, fw_error* error) {
  return guarded(error, [&] {
    const Use<PolledPipeline> held(pipeline);
    held->without_waiting_for_polls([&] { held->pipeline().stop(); });
  });
}
