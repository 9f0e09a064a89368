#pragma once

#include <framewell/pipeline.hpp>

#include "reports.hpp"

/// framewell/_specs.py gives these their types in Python.
namespace framewell::python {

FRAMEWELL_STRUCT(ModelSpec, "", flatten(field, self.options); FRAMEWELL_SAME(path));
FRAMEWELL_STRUCT(ReplayOptions, "", FRAMEWELL_SAME(length, budget_bytes, memory, key_interval));
FRAMEWELL_STRUCT(SourceSpec, "", flatten(field, self.options);
                 FRAMEWELL_SAME(name, location, weight, max_fps, frames, correction, replay));
FRAMEWELL_STRUCT(TrackOptions, "", FRAMEWELL_SAME(low_score, min_iou, memory));
FRAMEWELL_STRUCT(StageSpec, "", flatten(field, self.request); field("from_stage", self.from);
                 field("class_names", self.classes);
                 FRAMEWELL_SAME(name, model, from_classes, sources, track, once_per_track));
FRAMEWELL_STRUCT(ClipOptions, "", FRAMEWELL_SAME(name, folder, before, after, split));
FRAMEWELL_STRUCT(ClipRule, "", flatten(field, self.clip);
                 FRAMEWELL_SAME(stage, classes, min_score, sources));
FRAMEWELL_STRUCT(PipelineSpec, "", FRAMEWELL_SAME(models, stages, clips));

FRAMEWELL_RECORD(Clip, source, name, id, part, continues, path, error, start, end, frames, missed,
                 bytes);

/// By their names.
template <>
struct Convert<std::vector<StageResult>> {
  static nb::object make(const std::vector<StageResult>& stages) {
    nb::dict named;
    for (const StageResult& stage : stages) {
      FieldWriter field("StageResult");
      write_result(field, stage.result, true);
      if (!stage.tracks.empty()) {
        field.set("tracks", copy_to_numpy(DataType::int64, stage.tracks));
      }
      nb::list parts;
      for (const auto& part : stage.parts) parts.append(make(part));
      field.set("parts", nb::tuple(parts));
      field("repeated", stage.repeated);
      named[to_python(stage.stage)] = field.made();
    }
    return named;
  }
};

FRAMEWELL_STRUCT(FrameResult, "FrameResult", flatten(field, self.picture);
                 FRAMEWELL_SAME(source, stages, total_ms));

}  // namespace framewell::python
