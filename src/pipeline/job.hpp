#pragma once

#include <memory>
#include <optional>
#include <vector>

#include <framewell/pipeline.hpp>

#include "core/clock.hpp"

namespace framewell::pipeline {

struct Channel;

/// What a stage made of a track, with the later stages' parts. The frame that asked fills it in.
struct Memo {
  std::optional<StageResult> result;
  bool failed = false;
};

/// One stage's work on a whole frame, or on one finding of the stage before.
struct Item {
  StageResult output;
  int parent = 0;  ///< That stage's item, and which of its detections or lines.
  int finding = 0;
  std::shared_ptr<Memo> memo;
};

/// One stage's work on one frame.
struct Run {
  std::vector<Item> items;
  std::vector<Quad> regions;  ///< One for each item, unless that is the whole frame.
  std::vector<Item> repeats;  ///< These ask nothing, and take their memos' results.
  std::optional<int> unanswered;
  bool settled = false;
};

/// A frame, from its arrival to its callback.
struct Job {
  Channel* channel = nullptr;
  FrameResult result;
  Frame uploaded;   ///< What the GPU's models are given.
  double time = 0;  ///< For tracking.
  Clock::time_point admitted;
  Clock::time_point finished;
  std::vector<int> rooms;  ///< Where it has places, in the order of Cascade::needs.
  std::vector<Run> runs;   ///< One for each of its source's stages.
  Timing timing;
  std::optional<Error> error;  ///< The first of any stage's.
};

using JobPtr = std::unique_ptr<Job>;

/// A stage's request, with its classes as a model numbers them.
struct Question {
  RequestOptions request;
  std::shared_ptr<const ModelInfo> model;
  bool answerable = true;  ///< That model has at least one of the classes.
};

/// Items [first, first + count) of a run, for a model.
struct Order {
  Job* job = nullptr;
  int step = 0;
  int model = 0;
  int first = 0;
  int count = 0;
  std::shared_ptr<const Question> question;
};

struct Answer {
  Order order;
  std::vector<Result> results;
};

/// What cascades ask of those round them.
struct Progress {
  struct Cost {
    int room = 0;
    int batch = 0;
    double ms = 0;
  };
  struct Vacancy {
    int room = 0;
    int requests = 0;  ///< That the frame made there.
  };

  std::vector<Order> orders;
  std::vector<Cost> costs;
  std::vector<Vacancy> vacancies;
  std::vector<JobPtr> finished;
};

}  // namespace framewell::pipeline
