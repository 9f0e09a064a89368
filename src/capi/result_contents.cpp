#include <framewell/json.hpp>

#include "capi/result.hpp"
#include "capi/views.hpp"

namespace framewell::capi {
namespace {

fw_finding finding_of(const Detection& found) {
  const auto [left, top, right, bottom] = found.box;
  return {.class_id = found.class_id,
          .score = found.score,
          .box = {left, top, right, bottom},
          .corners = {left, top, right, top, right, bottom, left, bottom}};
}

fw_finding finding_of(const TextLine& line) {
  const auto [a, b, c, d] = line.quad.corners;
  const auto [left, right] = std::minmax({a.x, b.x, c.x, d.x});
  const auto [top, bottom] = std::minmax({a.y, b.y, c.y, d.y});
  return {.class_id = -1,
          .score = line.score,
          .box = {left, top, right, bottom},
          .corners = {a.x, a.y, b.x, b.y, c.x, c.y, d.x, d.y}};
}

std::vector<fw_finding> findings_of(const Result& result) {
  std::vector<fw_finding> findings;
  findings.reserve(result.detections.size() + result.lines.size() + result.classes.size());
  for (const Detection& found : result.detections) findings.push_back(finding_of(found));
  for (const TextLine& line : result.lines) findings.push_back(finding_of(line));
  for (const auto [class_id, score] : result.classes)
    findings.push_back({.class_id = class_id, .score = score});
  return findings;
}

const NamedTensors::value_type& output_named(const NamedTensors& outputs, const char* name) {
  if (name == nullptr && outputs.size() == 1) return *outputs.begin();
  if (const auto found = outputs.find(or_empty(name)); found != outputs.end()) return *found;
  std::string names;
  for (const auto& output : outputs) names += (names.empty() ? "" : ", ") + output.first;
  refuse(FW_INVALID_ARGUMENT, "there is no output '{}'; the result has {}", or_empty(name),
         outputs.empty() ? "none, as a head has read them" : names);
}

}  // namespace
}  // namespace framewell::capi

using namespace framewell;
using namespace framewell::capi;

fw_status fw_result_wait(fw_result result, int64_t timeout_ms, fw_error* error) {
  return guarded(error, [&] {
    const Use<ResultObject> held(result);
    if (held->wait(deadline_after(timeout_ms)) == nullptr) return FW_TIMEOUT;
    held->success();
    return FW_OK;
  });
}

fw_status fw_result_describe(fw_result result, fw_result_info* info, fw_error* error) {
  return guarded(error, [&] {
    const Use<ResultObject> held(result);
    const Structs theirs(info, 1, "info");
    const Timing& timing = (held->frame ? held->stage().result : held->success()).timing;
    fw_result_info described{.queue_ms = timing.queue_ms,
                             .prepare_ms = timing.prepare_ms,
                             .network_ms = timing.network_ms,
                             .head_ms = timing.head_ms,
                             .total_ms = timing.total_ms,
                             .batch = timing.batch,
                             .repeated = held->stage().repeated};
    if (const FrameResult* frame = held->frame.get()) {
      if (held->part == nullptr) described.total_ms = frame->total_ms;
      described.width = frame->picture.frame.width();
      described.height = frame->picture.frame.height();
      described.index = frame->picture.index;
      described.time = frame->picture.time;
    }
    theirs.write(described);
  });
}

fw_status fw_result_json(fw_result result, char* json, int64_t capacity, int64_t* needed,
                         fw_error* error) {
  return guarded(error, [&] {
    const Room room(json, capacity, needed, "json");
    const Use<ResultObject> held(result);
    if (!held->frame) return room.give_text(to_json(held->success()));
    room.give_text(held->part != nullptr ? to_json(held->part->result) : to_json(*held->frame));
  });
}

fw_status fw_result_findings(fw_result result, fw_finding* findings, int64_t capacity,
                             int64_t* needed, fw_error* error) {
  return guarded(error, [&] {
    const Room room(findings, capacity, needed, "findings");
    const Structs theirs(findings, capacity, "findings");
    const Use<ResultObject> held(result);
    std::vector<fw_finding> found = findings_of(held->success());
    const std::vector<std::int64_t>& tracks = held->stage().tracks;
    room.need(std::ssize(found));
    for (std::int64_t i = 0; i < std::ssize(found); ++i) {
      found[i].track = i < std::ssize(tracks) ? tracks[i] : -1;
      theirs.write(found[i], i);
    }
  });
}

fw_status fw_result_label(fw_result result, int32_t class_id, char* text, int64_t capacity,
                          int64_t* needed, fw_error* error) {
  return guarded(error, [&] {
    const Room room(text, capacity, needed, "text");
    const Use<ResultObject> held(result);
    const ModelInfo* model = held->success().model.get();
    const bool named = model != nullptr && class_id >= 0 && class_id < std::ssize(model->labels);
    room.give_text(named ? model->labels[class_id] : std::to_string(class_id));
  });
}

fw_status fw_result_embedding(fw_result result, float* values, int64_t capacity, int64_t* needed,
                              fw_error* error) {
  return guarded(error, [&] {
    Room(values, capacity, needed, "values")
        .give<float>(Use<ResultObject>(result)->success().embedding);
  });
}

fw_status fw_result_text(fw_result result, char* text, int64_t capacity, int64_t* needed,
                         float* score, fw_error* error) {
  return guarded(error, [&] {
    const Room room(text, capacity, needed, "text");
    const Use<ResultObject> held(result);
    const Text& read = held->success().text;
    room.give_text(read.utf8);
    if (score != nullptr) *score = read.score;
  });
}

fw_status fw_result_output(fw_result result, const char* name, fw_tensor* tensor, fw_error* error) {
  return guarded(error, [&] {
    fw_handle& made = handle_slot(tensor, "tensor");
    const Use<ResultObject> held(result);
    made = adopt(held, std::make_unique<TensorObject>(output_named(held->success().outputs, name)));
  });
}
