#include <framewell/json.hpp>

#include "json/tensors.hpp"

namespace framewell {
namespace {

Json box_json(const Box& box) {
  return Json::array(std::array{box.left, box.top, box.right, box.bottom},
                     [](float side) { return Json::rounded(side, 1); });
}

Json quad_json(const Quad& quad) {
  return Json::array(quad.corners, [](const Point& at) {
    return Json::array(std::array{at.x, at.y}, [](float side) { return Json::rounded(side, 1); });
  });
}

Json class_json(const ModelInfo& model, int class_id, const Json& score) {
  const bool named = class_id >= 0 && class_id < std::ssize(model.labels);
  Json entry = Json::object();
  entry.add("label", named ? Json(model.labels[class_id]) : Json(std::to_string(class_id)))
      .add("class", class_id)
      .add("score", score);
  return entry;
}

Json stages_json(const std::vector<StageResult>& stages);

/// Each box or line of text, with its track and what later stages made of it.
template <typename Finding, typename Convert>
Json findings_json(const StageResult& stage, const std::vector<Finding>& findings,
                   const Convert& convert) {
  return Json::array(findings, [&](const Finding& finding) {
    const auto index = static_cast<std::size_t>(&finding - findings.data());
    Json entry = convert(finding);
    if (index < stage.tracks.size()) entry.add("track", stage.tracks[index]);
    if (index < stage.parts.size()) entry.add("stages", stages_json(stage.parts[index]));
    return entry;
  });
}

Json& add_result(Json& object, const Result& result, const StageResult& stage) {
  if (result.error) return object.add("error", to_string(result.error->code()));
  // Raw tensors pass the head by.
  if (!result.model || !result.outputs.empty())
    return object.add("outputs", outputs_json(result.outputs));
  const ModelInfo& model = *result.model;
  const auto detection = [&](const Detection& found) {
    Json entry = class_json(model, found.class_id, Json::rounded(found.score, 4));
    entry.add("box", box_json(found.box));
    return entry;
  };
  const auto ranked = [&](const ClassScore& entry) {
    return class_json(model, entry.class_id, entry.score);
  };
  const auto text_line = [](const TextLine& line) {
    return Json::object({{"score", Json::rounded(line.score, 4)}, {"quad", quad_json(line.quad)}});
  };
  switch (model.head.value_or(Head::raw)) {
    case Head::classification:
      return object.add("classes", Json::array(result.classes, ranked));
    case Head::embedding:
      return object.add("embedding", Json::array(result.embedding));
    case Head::db:
      return object.add("lines", findings_json(stage, result.lines, text_line));
    case Head::ctc:
      return object.add("text", result.text.utf8).add("score", Json::rounded(result.text.score, 4));
    case Head::raw:
      return object.add("outputs", outputs_json(result.outputs));
    default:
      return object.add("detections", findings_json(stage, result.detections, detection));
  }
}

Json stages_json(const std::vector<StageResult>& stages) {
  Json named = Json::object();
  for (const StageResult& stage : stages) {
    Json object = Json::object();
    add_result(object, stage.result, stage);
    if (stage.repeated) object.add("repeated", true);
    named.add(stage.stage, object);
  }
  return named;
}

}  // namespace

std::string to_json(const Result& result) {
  Json object = Json::object();
  return add_result(object, result, {}).text();
}

std::string to_json(const FrameResult& frame, const FrameJsonOptions& options) {
  const SourceFrame& picture = frame.picture;
  Json line = Json::object({{"source", options.source.empty() ? frame.source : options.source}});
  if (!picture.file.empty()) line.add("file", picture.file);
  line.add("frame", picture.index)
      .add("time", Json::rounded(picture.time, 6))
      .add("width", picture.frame.width())
      .add("height", picture.frame.height());
  if (options.name_stages) return line.add("stages", stages_json(frame.stages)).text();
  if (!frame.stages.empty()) add_result(line, frame.stages[0].result, frame.stages[0]);
  return line.text();
}

}  // namespace framewell
