#include "pipeline/step.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "warp/region.hpp"

namespace framewell::pipeline {
namespace {

bool is_among(const std::vector<std::string>& labels, const std::string& label) {
  return std::ranges::find(labels, label) != labels.end();
}

bool same_labels(const ModelInfo& a, const ModelInfo& b) {
  return &a == &b || a.labels == b.labels;
}

/// Nothing for a finding that has no area within the frame.
std::optional<Quad> region_of(const Result& result, int finding, const Frame& frame) {
  if (result.detections.empty()) {
    try {
      check_region(frame, result.lines[finding].quad);
      return result.lines[finding].quad;
    } catch (const Error&) {
      return std::nullopt;
    }
  }
  const Box& found = result.detections[finding].box;
  const Box box{std::max(found.left, 0.0F), std::max(found.top, 0.0F),
                std::min<float>(found.right, frame.width()),
                std::min<float>(found.bottom, frame.height())};
  if (!(box.right > box.left && box.bottom > box.top)) return std::nullopt;
  return quad_of(box);
}

}  // namespace

Step::Step(const StageSpec& stage, const SourceSpec& source, std::shared_ptr<const ModelInfo> model)
    : stage_(stage), request_(stage.request), tracked_model_(model) {
  if (!source.correction.empty()) request_.correction = source.correction;
  if (stage.track) {
    tracker_.emplace(*stage.track, request_.confidence, source.max_fps ? 1 / *source.max_fps : 0);
    request_.confidence = std::min(request_.confidence, stage.track->low_score);
  }
  ask_of(std::move(model));
}

void Step::ask_of(std::shared_ptr<const ModelInfo> model) {
  Question question{request_, std::move(model)};
  if (!stage_.classes.empty()) {
    const std::vector<std::string>& labels = question.model->labels;
    for (int id = 0; id < std::ssize(labels); ++id) {
      if (is_among(stage_.classes, labels[id])) question.request.classes.push_back(id);
    }
    question.answerable = !question.request.classes.empty();
  }
  question_ = std::make_shared<const Question>(std::move(question));
}

void Step::fill(Run& run, const Frame& frame, const Run* earlier) {
  if (earlier == nullptr) {
    run.items.push_back({.output = {stage_.name}});
    return;
  }
  for (int parent = 0; parent < std::ssize(earlier->items); ++parent) {
    const StageResult& found = earlier->items[parent].output;
    for (int finding = 0; finding < std::ssize(found.parts); ++finding) {
      add_finding(run, frame, found, {{stage_.name}, parent, finding});
    }
  }
}

void Step::add_finding(Run& run, const Frame& frame, const StageResult& found, Item item) {
  const Result& result = found.result;
  if (!stage_.from_classes.empty()) {
    if (result.detections.empty()) return;
    const std::size_t id = result.detections[item.finding].class_id;
    const std::vector<std::string>& labels = result.model->labels;
    if (id >= labels.size() || !is_among(stage_.from_classes, labels[id])) return;
  }
  // A reload may have left the stage before with lines, which have no tracks.
  const bool once = stage_.once_per_track && !found.tracks.empty();
  if (once) {
    const auto known = memos_.find(found.tracks[item.finding]);
    if (known != memos_.end() && !known->second->failed) {
      item.memo = known->second;
      return run.repeats.push_back(std::move(item));
    }
  }
  const std::optional<Quad> region = region_of(result, item.finding, frame);
  if (!region) return;
  if (once) item.memo = memos_[found.tracks[item.finding]] = std::make_shared<Memo>();
  run.regions.push_back(*region);
  run.items.push_back(std::move(item));
}

bool Step::accept(Answer& answer) {
  const Question& asked = *answer.order.question;
  const std::shared_ptr<const ModelInfo> model = answer.results.front().model;
  if (stage_.classes.empty() || !model) return true;
  if (model != asked.model && model != question_->model) ask_of(model);
  if (!same_labels(*model, *asked.model)) return false;
  if (asked.answerable) return true;
  const Error error(ErrorCode::invalid_argument,
                    fmt::format("since its reload, {} has none of the classes of stage '{}'",
                                model->name, stage_.name));
  for (Result& result : answer.results) {
    result = {.error = error, .timing = result.timing, .model = model};
  }
  return true;
}

std::vector<std::int64_t> Step::track(Run& run, double time) {
  const auto failed = [](const Item& item) { return item.output.result.error.has_value(); };
  // A failure does not show that anything has left the picture.
  if (!tracker_ || (!run.items.empty() && std::ranges::all_of(run.items, failed))) return {};

  std::vector<Detection> all;
  for (const Item& item : run.items) {
    const Result& result = item.output.result;
    if (result.detections.empty()) continue;
    all.insert(all.end(), result.detections.begin(), result.detections.end());
    if (!same_labels(*result.model, *tracked_model_)) tracker_->restart();
    tracked_model_ = result.model;
  }
  track::Tracker::Update update = tracker_->update(all, time);
  auto id = update.ids.begin();
  for (Item& item : run.items) {
    std::vector<Detection> kept;
    for (const Detection& detection : item.output.result.detections) {
      if (*id != track::no_track) {
        kept.push_back(detection);
        item.output.tracks.push_back(*id);
      }
      ++id;
    }
    item.output.result.detections = std::move(kept);
  }
  return std::move(update.forgotten);
}

}  // namespace framewell::pipeline
