#include "heads/request.hpp"

#include <algorithm>

#include <framewell/limits.hpp>

#include "core/fail.hpp"
#include "heads/head.hpp"
#include "heads/scores.hpp"

namespace framewell {
namespace {

void check_fraction(std::string_view name, float value) {
  if (!(value >= 0 && value <= 1)) {
    fail(ErrorCode::invalid_argument, "the {} threshold is {}; use a value from 0 to 1", name,
         value);
  }
}

void check_count(std::string_view name, int value) {
  if (value < 1) fail(ErrorCode::invalid_argument, "{} is {}; ask for at least 1", name, value);
  if (value > limits::detections) {
    fail(ErrorCode::limit_exceeded, "{} is {}, past the limit of {}", name, value,
         limits::detections);
  }
}

}  // namespace

void check_request(const HeadSpec& head, const RequestOptions& options) {
  check_fraction("confidence", options.confidence);
  check_fraction("IoU", options.iou);
  check_fraction("text pixel", options.text.pixel_threshold);
  check_fraction("text line", options.text.line_threshold);
  if (!(options.text.unclip_ratio >= 0 && options.text.unclip_ratio <= 10)) {
    fail(ErrorCode::invalid_argument, "the unclip ratio is {}; use a value from 0 to 10",
         options.text.unclip_ratio);
  }
  check_count("the number of detections", options.max_detections);
  check_count("the number of top classes", options.top_k);
  for (const int class_id : options.classes) {
    if (head.classes == 0) {
      fail(ErrorCode::invalid_argument, "the {} head has no classes to filter",
           to_string(head.kind));
    }
    if (class_id < 0 || class_id >= head.classes) {
      fail(ErrorCode::invalid_argument, "there is no class {}; the model's run from 0 to {}",
           class_id, head.classes - 1);
    }
  }
}

namespace heads {

int result_capacity(const HeadSpec& head, const RequestOptions& options) {
  if (head.kind == Head::embedding) return static_cast<int>(head.scores.frame_stride);
  if (head.kind == Head::ctc) return head.cells;
  if (head.kind == Head::classification) return std::min(options.top_k, head.classes);
  return std::min(options.max_detections, head.cells);
}

void write_filter(const HeadSpec& head, const RequestOptions& options,
                  std::span<std::uint32_t> words) {
  check_request(head, options);
  std::fill(words.begin(), words.end(), options.classes.empty() ? ~0U : 0U);
  for (const int class_id : options.classes) words[class_id / 32] |= 1U << class_id % 32;
  if (head.kind == Head::ctc) words[0] |= 1U << ctc_blank;
}

}  // namespace heads
}  // namespace framewell
