#include "pipeline/unread_options.hpp"

#include "heads/head_spec.hpp"

namespace framewell::pipeline {
namespace {

std::vector<std::string_view> unread_keys(const RequestOptions& given, Head head) {
  const RequestOptions usual;
  const bool finds_lines = head == Head::db;
  // The key `conf` sets both.
  const bool is_line_threshold = finds_lines && given.confidence == given.text.line_threshold;
  std::vector<std::string_view> keys;
  const auto note = [&keys](std::string_view key, bool changed, bool read) {
    if (changed && !read) keys.push_back(key);
  };
  note("conf", given.confidence != usual.confidence, is_detector(head) || is_line_threshold);
  note("iou", given.iou != usual.iou, needs_suppression(head));
  note("max_detections", given.max_detections != usual.max_detections,
       is_detector(head) || finds_lines);
  note("top_k", given.top_k != usual.top_k, head == Head::classification);
  note("text_threshold", given.text.pixel_threshold != usual.text.pixel_threshold, finds_lines);
  note("unclip", given.text.unclip_ratio != usual.text.unclip_ratio, finds_lines);
  return keys;
}

}  // namespace

void warn_of_unread_options(const Plan& plan, const Log& log) {
  for (const StageSpec& stage : plan.stages) {
    const Head head = plan.models[plan.model_index(stage.model)].info->head.value();
    for (const std::string_view key : unread_keys(stage.request, head)) {
      log.warning("{} changes nothing for '{}', whose head is {}", key, stage.name,
                  to_string(head));
    }
  }
}

}  // namespace framewell::pipeline
