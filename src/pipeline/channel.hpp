#pragma once

#include <atomic>
#include <condition_variable>
#include <mutex>
#include <thread>

#include "health/board.hpp"
#include "pipeline/cascade.hpp"
#include "pipeline/entrance.hpp"
#include "schedule/backlog.hpp"
#include "schedule/fair_shares.hpp"

namespace framewell::replay {
class Recorder;
}

namespace framewell::pipeline {

/// A source within a pipeline. Each group of members has one keeper.
struct Channel : schedule::Claim {
  Channel(const Plan& plan, SourceSpec source, std::string own_name)
      : name(std::move(own_name)), spec(std::move(source)), cascade(plan, spec) {
    weight = spec.weight;
    frames_left = spec.frames.value_or(INT64_MAX);
  }

  const std::string name;
  const SourceSpec spec;
  std::shared_ptr<health::CameraRecord> record;
  std::shared_ptr<replay::Recorder> recorder;  ///< If it has a replay buffer.
  std::mutex calling;  ///< Held round a callback that on_clip could otherwise overlap.
  std::atomic<bool> closed = false;  ///< It takes no more frames. Flow sets it, under its lock.
  /// A file that has not been told to stop: it asks again where a model's queue is full.
  std::atomic<bool> insists = false;

  Cascade cascade;  ///< The conductor's.

  // The reader's, or else under `feeding`.
  std::mutex feeding;
  std::optional<Entrance> entrance;
  std::int64_t fed = 0;
  std::optional<int> fed_gpu;
  Clock::time_point first_fed;

  // Flow's.
  schedule::Backlog<JobPtr> waiting;
  std::deque<JobPtr> finished;
  int admitted = 0;  ///< Frames that have left `waiting`, and whose callbacks have not returned.
  std::optional<int> gpu;
  std::vector<int> rooms;
  std::int64_t frames_left = 0;
  double callback_ms = 0;
  bool reading = false;
  bool is_file = false;
  bool has_courier = false;
  std::condition_variable delivered;

  // The roster's.
  std::thread reader;
  bool removed = false;
  bool ending = false;
  bool ended = false;
};

}  // namespace framewell::pipeline
