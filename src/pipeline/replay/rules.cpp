#include "pipeline/replay/rules.hpp"

#include <algorithm>

#include <framewell/limits.hpp>

#include "core/fail.hpp"
#include "pipeline/replay/ring.hpp"

namespace framewell::replay {
namespace {

bool has_finding(const ClipRule& rule, const Result& result) {
  const auto is_wanted = [&](const auto& found) {
    if (!(found.score > rule.min_score)) return false;
    if (rule.classes.empty()) return true;
    const std::vector<std::string>& labels = result.model->labels;
    return found.class_id < std::ssize(labels) &&
           std::ranges::count(rule.classes, labels[found.class_id]) > 0;
  };
  const auto is_sure = [&](const auto& found) {
    return rule.classes.empty() && found.score > rule.min_score;
  };
  return std::ranges::any_of(result.detections, is_wanted) ||
         std::ranges::any_of(result.classes, is_wanted) ||
         std::ranges::any_of(result.lines, is_sure) || is_sure(result.text);
}

void check_time(std::string_view name, std::chrono::milliseconds time, bool may_be_zero) {
  if (time.count() >= (may_be_zero ? 0 : 1) && time <= std::chrono::hours(24)) return;
  fail(ErrorCode::invalid_argument, "{} is {} s; use a time from {} to a day", name,
       in_seconds(time), may_be_zero ? "0" : "a millisecond");
}

}  // namespace

bool fires(const ClipRule& rule, const std::vector<StageResult>& results) {
  return std::ranges::any_of(results, [&](const StageResult& output) {
    if (output.stage == rule.stage) return has_finding(rule, output.result);
    return std::ranges::any_of(output.parts, [&](const auto& part) { return fires(rule, part); });
  });
}

void check_options(const ReplayOptions& options) {
  check_time("the replay buffer's length", options.length, false);
  if (options.budget_bytes < 1) {
    fail(ErrorCode::invalid_argument, "the replay budget is {} bytes; give it room for some frames",
         options.budget_bytes);
  }
  if (options.key_interval < 1 || options.key_interval > limits::replay_key_interval) {
    fail(ErrorCode::invalid_argument, "the key interval is {}; use 1 to {} frames",
         options.key_interval, limits::replay_key_interval);
  }
}

void check_options(const ClipOptions& options) {
  if (options.before) check_time("`before`", *options.before, true);
  check_time("`after`", options.after, true);
  check_time("`split`", options.split, false);
  if (options.folder.empty()) fail(ErrorCode::invalid_argument, "a clip needs a folder");
  if (options.folder.native().find('\0') != std::string::npos) {
    fail(ErrorCode::invalid_argument, "the name of a clip's folder holds a null character");
  }
}

}  // namespace framewell::replay
