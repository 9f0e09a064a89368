#pragma once

#include <memory>

#include "backend/backend.hpp"
#include "health/board.hpp"
#include "schedule/batch_queue.hpp"

namespace framewell {

/// A model compiled for one set of item shapes, and how far its jobs may be batched.
struct Program {
  /// What health is told of a batch, by the jobs that it is padded to.
  using Buckets = std::map<int, health::ModelRecord::Batch>;

  std::shared_ptr<Backend> backend;  ///< Requests may outlive their engine.
  std::unique_ptr<Executable> executable;
  schedule::Lane frames;
  schedule::Lane tensors;
  std::optional<HeadSpec> head;  ///< Set where it takes frames, as are the labels.
  std::shared_ptr<const std::vector<std::string>> labels;
  Buckets frame_buckets;
  Buckets tensor_buckets;
};

/// What a request needs a program for.
struct Need {
  std::vector<Shape> inputs;
  bool frames = false;

  bool operator==(const Need&) const = default;
};

/// How a request runs: whole as one job, or as a job for each row of its tensors.
struct Route {
  std::shared_ptr<const Program> program;
  std::int64_t jobs = 1;
};

}  // namespace framewell
