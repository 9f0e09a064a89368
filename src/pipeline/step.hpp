#pragma once

#include <unordered_map>

#include "pipeline/job.hpp"
#include "pipeline/track/tracker.hpp"

namespace framewell::pipeline {

/// One stage as one source runs it, with what it remembers from frame to frame.
class Step {
 public:
  Step(const StageSpec& stage, const SourceSpec& source, std::shared_ptr<const ModelInfo> model);

  const StageSpec& stage() const { return stage_; }
  const std::shared_ptr<const Question>& question() const { return question_; }

  /// Picks what to run on: the whole frame, or the findings of `earlier`.
  void fill(Run& run, const Frame& frame, const Run* earlier);
  /// Returns false if a reload has renumbered the classes, and the order must be sent again.
  bool accept(Answer& answer);
  /// Gives ids, and removes weak detections that get none. Returns the ids that it has done with.
  std::vector<std::int64_t> track(Run& run, double time);
  void forget(std::int64_t track) { memos_.erase(track); }

 private:
  void ask_of(std::shared_ptr<const ModelInfo> model);
  void add_finding(Run& run, const Frame& frame, const StageResult& found, Item item);

  const StageSpec& stage_;
  RequestOptions request_;
  std::shared_ptr<const Question> question_;
  std::optional<track::Tracker> tracker_;
  std::shared_ptr<const ModelInfo> tracked_model_;
  std::unordered_map<std::int64_t, std::shared_ptr<Memo>> memos_;
};

}  // namespace framewell::pipeline
