#include "capi/result.hpp"
#include "capi/views.hpp"

namespace framewell::capi {
namespace {

const FrameResult& pipeline_frame(const ResultObject& result) {
  if (!result.frame)
    refuse(FW_INVALID_ARGUMENT, "this result is an engine's, and not a pipeline's");
  return *result.frame;
}

std::span<const StageResult> stages_on(const ResultObject& result, std::int64_t finding) {
  const FrameResult& frame = pipeline_frame(result);
  if (finding == -1) return frame.stages;
  const Result& found = result.success();
  const auto count =
      std::ssize(found.detections) + std::ssize(found.lines) + std::ssize(found.classes);
  if (finding < 0 || finding >= count) {
    refuse(FW_INVALID_ARGUMENT, "there is no finding {} among {}", finding, count);
  }
  const auto& parts = result.stage().parts;
  if (finding >= std::ssize(parts)) return {};
  return parts[finding];
}

}  // namespace
}  // namespace framewell::capi

using namespace framewell;
using namespace framewell::capi;

fw_status fw_result_source(fw_result result, char* name, int64_t capacity, int64_t* needed,
                           fw_error* error) {
  return guarded(error, [&] {
    Room(name, capacity, needed, "name")
        .give_text(pipeline_frame(*Use<ResultObject>(result)).source);
  });
}

fw_status fw_result_frame(fw_result result, fw_frame* frame, fw_error* error) {
  return guarded(error, [&] {
    fw_handle& made = handle_slot(frame, "frame");
    const Use<ResultObject> held(result);
    const SourceFrame& picture = pipeline_frame(*held).picture;
    if (!picture.frame.owner()) {
      refuse(FW_INVALID_ARGUMENT, "the frame is gone; open the pipeline with keep_frames");
    }
    made = adopt(held, std::make_unique<FrameObject>(picture));
  });
}

fw_status fw_result_stage(fw_result result, int64_t finding, const char* stage, fw_result* part,
                          fw_error* error) {
  return guarded(error, [&] {
    fw_handle& made = handle_slot(part, "part");
    const Use<ResultObject> held(result);
    const std::string_view name = required(stage, "stage");
    for (const StageResult& ran : stages_on(*held, finding)) {
      if (ran.stage != name) continue;
      made = adopt(held, std::make_unique<ResultObject>(held->frame, &ran));
      return FW_OK;
    }
    return FW_END;
  });
}
